/* Ten C++20 coroutines take turns. Each one's promise holds its task, so a request counts only its
 * own 5,000 turns of the loop.
 *
 *     c++ -std=c++20 -O2 -DPMC_IMPLEMENTATION coroutines.cpp && pmc run -- ./a.out
 */
#include <coroutine>
#include <deque>
#include <exception>
#include <pmc.h>

namespace
{

constexpr int requests = 10;
constexpr int slices = 5;
constexpr int turns = 1000;

struct job {
    struct promise_type {
        pmc_task task{};

        job get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
            std::terminate();
        }
    };

    std::coroutine_handle<promise_type> handle;

    void give_a_turn() const
    {
        pmc_task_resume(&handle.promise().task);
        handle.resume();
        pmc_task_suspend(&handle.promise().task);
    }
};

__attribute__((noinline)) void work()
{
    for (int i = 0; i < turns; i++)
        PMC_KEEP(i);
}

job serve()
{
    PMC_SCOPE("request");
    for (int slice = 0; slice < slices; slice++) {
        work();
        co_await std::suspend_always{};
    }
}

} // namespace

int main()
{
    std::deque<job> ready;

    for (int i = 0; i < requests; i++)
        ready.push_back(serve());
    for (; !ready.empty(); ready.pop_front()) {
        const job next = ready.front();

        next.give_a_turn();
        if (next.handle.done())
            next.handle.destroy();
        else
            ready.push_back(next);
    }
}
