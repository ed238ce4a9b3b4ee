soden_test(transport SOURCES address_test.cpp dial_test.cpp link_test.cpp stranger_test.cpp
           LIBRARIES soden_transport OpenSSL::SSL)
