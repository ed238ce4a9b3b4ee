// Loaded ahead of libfaketime, which moves a timer's absolute time back by its offset. The kernel then
// refuses the time with which Asio says "at once", and the daemon's timers stop.

#include <sys/syscall.h>
#include <unistd.h>

extern "C" int timerfd_settime(int timer, int flags, const void* next, void* last) {
  return static_cast<int>(::syscall(SYS_timerfd_settime, timer, flags, next, last));
}
