// Functions that are left in every way, in a program that knows nothing of pmc.
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

extern "C" void in_library(long turns);

// Two instructions for each turn, and its return. The loop starts at its first instruction.
extern "C" void spin(long turns);
asm(".text; .globl spin; .type spin, @function\n"
    "spin: dec %rdi; jnz spin; ret; .size spin, . - spin");

static volatile int sink;
static std::jmp_buf landing;

APART static void descend(int depth)
{
    spin(10);
    if (depth > 0)
        descend(depth - 1);
    sink = depth;
}

APART static void pong(long left);

APART static void ping(long left)
{
    if (left > 0)
        pong(left - 1);
}

APART static void pong(long left)
{
    ping(left);
}

APART static void leap()
{
    spin(500);
}

APART static void thrower()
{
    throw 1;
}

APART static void catcher()
{
    try {
        thrower();
    } catch (int) {
        spin(100000);
    }
}

APART static void jumper()
{
    std::longjmp(landing, 1); // NOLINT(cert-err52-cpp)
}

// The loop after the landing makes no call.
APART static void lander()
{
    if (setjmp(landing) == 0) // NOLINT(cert-err52-cpp)
        jumper();
    for (int i = 0; i < 100000; i++)
        sink = i;
}

static inline void vanished()
{
    sink = sink + 1;
}

namespace pool
{
template <int turns> APART void work()
{
    spin(turns);
    vanished();
}
} // namespace pool

APART static void forker()
{
    if (fork() == 0) {
        spin(3000);
        _exit(0);
    }
    wait(nullptr);
}

static void on_signal(int)
{
    sink = 1;
}

// A thread's stack lies below the main thread's, on which its handler runs.
APART static void interrupted(stack_t *stack)
{
    struct sigaction action = {};

    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK;
    sigaltstack(stack, nullptr);
    sigaction(SIGUSR1, &action, nullptr);
    raise(SIGUSR1);
    spin(50000);
    sink = 0;
}

static ucontext_t scheduler, fiber;

APART static void yielder()
{
    swapcontext(&fiber, &scheduler);
}

static void run_fiber()
{
    static char stack[1 << 16];

    getcontext(&fiber);
    fiber.uc_stack = {stack, 0, sizeof stack};
    makecontext(&fiber, yielder, 0);
    swapcontext(&scheduler, &fiber);
}

APART static void leaver()
{
    spin(700);
    std::exit(0);
}

int main(int argc, char **argv)
{
    char memory[1 << 16];
    stack_t stack = {memory, 0, sizeof memory};

    if (argc > 1 && std::strcmp(argv[1], "fiber") == 0)
        run_fiber();
    else if (argc > 1)
        reinterpret_cast<void (*)(long)>(dlsym(dlopen(argv[1], RTLD_NOW), "in_plugin"))(200);
    descend(999);
    ping(100000);
    leap();
    catcher();
    lander();
    in_library(100);
    std::thread(pool::work<1000>).join();
    std::thread(pool::work<1000>).join();
    std::thread(interrupted, &stack).join();
    forker();
    leaver();
}
