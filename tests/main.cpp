#define BOOST_TEST_MODULE soden
#include <boost/test/unit_test.hpp>
