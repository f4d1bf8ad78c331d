#pragma once

#include "loaders/argument_pool.h"
#include "loaders/otf2/definitions.h"

#include <span>
#include <string>

// What an archive says about a state or an instant, in words.
namespace wideshot::otf2 {

// With names in the place of ids.
void addAttributes(ArgumentList &list, const Definitions &definitions, const OTF2_AttributeList *attributes);
// "main > solve > dot".
[[nodiscard]] std::string stackOf(OTF2_CallingContextRef context, const Definitions &definitions);
[[nodiscard]] std::string commandLineOf(std::span<const OTF2_StringRef> arguments, const Definitions &definitions);

// For the records that at most add arguments to the state around them. The user data is an EventDecoder.
void setDetailCallbacks(OTF2_EvtReaderCallbacks *all);

} // namespace wideshot::otf2
