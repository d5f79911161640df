package harness

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"
)

// OpenTerminal gives the two ends of a new terminal: the user's, and the one for a program.
func OpenTerminal(t T) (user, program *os.File) {
	t.Helper()
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	Must(t, err)
	// With 0, the first call unlocks the other end. The second gives its number.
	var number uint32
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, user.Fd(), request, uintptr(unsafe.Pointer(&number))); errno != 0 {
			t.Fatalf("opening a terminal: %v", errno)
		}
	}
	program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	Must(t, err)
	t.Cleanup(func() { _, _ = user.Close(), program.Close() })
	return user, program
}
