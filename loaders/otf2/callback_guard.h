#pragma once

#include <otf2/OTF2_GeneralDefinitions.h>

#include <exception>

namespace wideshot::otf2 {

// Carries an exception round libotf2, which is C and cannot be unwound.
class CallbackGuard
{
public:
    template <typename Work>
    OTF2_CallbackCode run(Work &&work) noexcept
    {
        try {
            work();
            return OTF2_CALLBACK_SUCCESS;
        } catch (...) {
            m_exception = std::current_exception();
            return OTF2_CALLBACK_INTERRUPT;
        }
    }

    // Call once the library has returned.
    void rethrow() const
    {
        if (m_exception)
            std::rethrow_exception(m_exception);
    }

private:
    std::exception_ptr m_exception;
};

} // namespace wideshot::otf2
