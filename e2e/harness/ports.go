package harness

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// Our ports lie below the range that the kernel gives to outgoing connections.
const (
	firstPort     = 10000
	portBlocks    = 220
	portsPerBlock = 100
)

// A process claims a block of ports by listening on its first, so areas that run at once never pick the same port.
var ports struct {
	sync.Mutex
	claims    []net.Listener
	next, end int
}

// FreePort finds an unused loopback port, which stays free while its server starts or restarts.
func FreePort(t T) int {
	t.Helper()
	ports.Lock()
	defer ports.Unlock()
	for range 1000 {
		if ports.next == ports.end {
			claimPortBlock()
			continue
		}
		port := ports.next
		ports.next++
		if listener, err := net.Listen("tcp", loopback(port)); err == nil {
			Must(t, listener.Close())
			return port
		}
	}
	t.Fatalf("no free port on 127.0.0.1")
	return 0
}

// claimPortBlock tries one block.
func claimPortBlock() {
	first := firstPort + portsPerBlock*rand.IntN(portBlocks)
	if claim, err := net.Listen("tcp", loopback(first)); err == nil {
		ports.claims, ports.next, ports.end = append(ports.claims, claim), first+1, first+portsPerBlock
	}
}

// FreeAddress is FreePort as host:port.
func FreeAddress(t T) string {
	t.Helper()
	return loopback(FreePort(t))
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }
