// SPDX-License-Identifier: MIT
#include "collectors/mpi/entry/trampolines.h"

#include "collectors/mpi/functions.h"

#include <atomic>
#include <cstdint>

#define WIDESHOT_MPI_PAIR(name, how) "wideshot_trampoline MPI_" #name "\nwideshot_trampoline PMPI_" #name "\n"
#define WIDESHOT_MPI_LARGE_PAIR(name, how) WIDESHOT_MPI_PAIR(name##_c, how)

// The symbols have the library's first version, and not as their default. The dynamic linker binds calls to such a
// symbol, but dlsym() and the static linker do not see it: they find what they would without this library.
// clang-format off
asm(R"(
    .pushsection .rodata.wideshot_mpi, "a"
wideshotMpiNames:
    .popsection
    .pushsection .data.wideshot_mpi, "aw"
    .balign 8
wideshotMpiTargets:
    .popsection

    .macro wideshot_trampoline name
    .pushsection .rodata.wideshot_mpi
1:  .asciz "\name"
    .org 1b + 40
    .popsection
    .pushsection .data.wideshot_mpi
    .quad .Lwideshot_ask
    .popsection
    .globl "\name@WIDESHOT_MPI"
    .type "\name@WIDESHOT_MPI", %function
"\name@WIDESHOT_MPI":
    wideshot_jump
    .size "\name@WIDESHOT_MPI", . - "\name@WIDESHOT_MPI"
    .balign 32
    .set .Lwideshot_index, .Lwideshot_index + 1
    .endm

    .pushsection .text.wideshot_mpi, "ax"
)"
// `wideshot_jump` goes to its target with its index in a scratch register. The first target of all keeps the
// registers that hold arguments while it asks for the real one. No call of MPI's takes a floating-point number.
#if defined(__x86_64__)
R"(
    .macro wideshot_jump
    endbr64
    movl $.Lwideshot_index, %r11d
    jmp *wideshotMpiTargets + 8 * .Lwideshot_index(%rip)
    .endm

.Lwideshot_ask:
    .cfi_startproc
    endbr64
    .irp argument, rdi, rsi, rdx, rcx, r8, r9, rax
    push %\argument
    .cfi_adjust_cfa_offset 8
    .endr
    mov %r11, %rdi
    mov 56(%rsp), %rsi
    call wideshotMpiResolve
    mov %rax, %r11
    .irp argument, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\argument
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
    .cfi_endproc
)"
#elif defined(__aarch64__)
R"(
    .macro wideshot_jump
    hint 34 // bti c
    mov x17, .Lwideshot_index
    adrp x16, wideshotMpiTargets + 8 * .Lwideshot_index
    ldr x16, [x16, :lo12:wideshotMpiTargets + 8 * .Lwideshot_index]
    br x16
    .endm

.Lwideshot_ask:
    .cfi_startproc
    hint 34
    stp x29, x30, [sp, -80]!
    .cfi_def_cfa_offset 80
    .cfi_offset 29, -80
    .cfi_offset 30, -72
    mov x29, sp
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    mov x0, x17
    mov x1, x30
    bl wideshotMpiResolve
    mov x16, x0
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    ldp x29, x30, [sp], 80
    .cfi_def_cfa_offset 0
    .cfi_restore 29
    .cfi_restore 30
    br x16
    .cfi_endproc
)"
#endif
R"(
    .set .Lwideshot_index, 0
    .balign 32
wideshotMpiBegin:
    .cfi_startproc
)" WIDESHOT_MPI_3(WIDESHOT_MPI_PAIR) WIDESHOT_MPI_4(WIDESHOT_MPI_PAIR, WIDESHOT_MPI_LARGE_PAIR) R"(
    .cfi_endproc
wideshotMpiEnd:
    .popsection
)");
// clang-format on

#pragma GCC visibility push(hidden)
extern "C" const char wideshotMpiBegin[][32];
extern "C" const char wideshotMpiEnd[];
extern "C" const char wideshotMpiNames[][40];
extern "C" void *wideshotMpiTargets[];
#pragma GCC visibility pop

namespace wideshot::mpi {

std::optional<Trampoline> Trampoline::at(const void *address)
{
    const auto begin = reinterpret_cast<std::uintptr_t>(wideshotMpiBegin);
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - begin;
    if (offset >= reinterpret_cast<std::uintptr_t>(wideshotMpiEnd) - begin)
        return std::nullopt;
    return Trampoline{offset / sizeof(wideshotMpiBegin[0])};
}

const char *Trampoline::name() const
{
    return wideshotMpiNames[index];
}

void Trampoline::setTarget(void *target) const
{
    std::atomic_ref(wideshotMpiTargets[index]).store(target, std::memory_order_release);
}

} // namespace wideshot::mpi
