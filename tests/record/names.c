/* Short names of functions. */
#include "../../tools/pmc/results/results.h"

#include <criterion/criterion.h>

Test(names, lose_parameters_return_types_and_the_arguments_of_templates)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"(libz.so)", "(libz.so)"},
        {"(no symbol)", "(no symbol)"},
        {"Map<int, std::less<int> >::find(int const&) const", "Map::find"},
        {"std::pair<int, bool> std::_Tree<int>::insert<int&>(int&) &&", "std::_Tree::insert"},
        {"decltype ({parm#1}->size()) count<Box>(Box*)", "count"},
        {"std::enable_if<(3)>(2), void>::type check<3>()", "check"},
        {"std::__cxx11::basic_string<char>::~basic_string()", "std::basic_string::~basic_string"},
        {"(anonymous namespace)::name[abi:cxx11](int)", "name"},
        {"bool operator< <int>(Box<int>, Box<int>)", "operator<"},
        {"Stream<char>::operator<<(int)", "Stream::operator<<"},
        {"Pointer<int>::operator->() const", "Pointer::operator->"},
        {"Map<int>::operator[](int)", "Map::operator[]"},
        {"Box<int>::operator bool() const", "Box::operator bool"},
        {"operator new[](unsigned long)", "operator new[]"},
        {"my_operator<int>::run()", "my_operator::run"},
        {"Box::sort() const::{lambda(int, int)#1}::operator()(int, int) const",
         "Box::sort::{lambda#1}::operator()"},
        {"non-virtual thunk to Box::run()", "non-virtual thunk to Box::run"},
        {"core::ptr::drop_in_place<alloc::vec::Vec<u8>>", "core::ptr::drop_in_place"},
        {"demo::apply::<fn(u8) -> u8>", "demo::apply"},
        {"<demo::Grid<T> as demo::Shape>::area", "<demo::Grid as demo::Shape>::area"},
        {"<&mut [T] as core::fmt::Debug>::fmt", "<&mut [T] as core::fmt::Debug>::fmt"},
        {"core::slice::<impl [T]>::sort", "core::slice::<impl [T]>::sort"},
        {"demo::main::{{closure}}", "demo::main::{{closure}}"},
        {"example.org/shop/cart.(*Cart[go.shape.int]).Add", "cart.(*Cart).Add"},
        {"main.Sum[go.shape.struct { a []int }]", "main.Sum"},
        {"broken<(", "broken"},
    };

    for (size_t i = 0; i < PMCI_LENGTH(cases); i++)
        cr_expect_str_eq(shortened(cases[i][0]), cases[i][1]);
}
