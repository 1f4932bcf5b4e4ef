/* Switching stacks. swapcontext makes a system call each time, so x86-64 has a switch of its own. */
#include <string.h>
#include <ucontext.h>

#include "emulator/emulator.h"

enum {
    /* Not a power of two, so that the tops of the stacks fall in different sets of the cache. */
    STACK_BYTES = (256 << 10) + 320
};

static _Alignas(64) char stacks[MOST_THREADS][STACK_BYTES];

#ifdef __x86_64__

struct fiber {
    void *stack_pointer;
};

/* Saves the registers that a callee must keep. It leaves by a jump, which is predicted better than a return.
 */
__asm__(".pushsection .text\n"
        ".globl fiber_switch\n"
        ".type fiber_switch, @function\n"
        "fiber_switch:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    pop %rax; jmp *%rax\n"
        ".popsection\n");

/* From the top down: the return address that `entry` expects, `entry` itself, and six registers. */
static void prepare(fiber *self, char *stack, void (*entry)(void))
{
    void *frame[8] = {[6] = (void *)entry};
    self->stack_pointer = memcpy(stack + STACK_BYTES - sizeof frame, frame, sizeof frame);
}

#else

struct fiber {
    ucontext_t context;
};

void fiber_switch(fiber *from, fiber *to)
{
    swapcontext(&from->context, &to->context);
}

static void prepare(fiber *self, char *stack, void (*entry)(void))
{
    getcontext(&self->context);
    self->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&self->context, entry, 0);
}

#endif

static fiber fibers[MOST_THREADS + 1];

fiber *fiber_of_caller(void)
{
    return &fibers[MOST_THREADS];
}

fiber *fiber_start(unsigned number, void (*entry)(void))
{
    prepare(&fibers[number], stacks[number], entry);
    return &fibers[number];
}
