package harness

import (
	"crypto/rand"
	"os"
)

// SnapshotEtcd saves the cluster's storage with etcdctl, and returns the snapshot's path.
func (e *Env) SnapshotEtcd() string {
	e.T.Helper()
	snapshot := e.path("snapshot-" + rand.Text()[:6])
	e.etcdctl("--endpoints="+e.EtcdURL, "--command-timeout=1m", "snapshot", "save", snapshot)
	return snapshot
}

// RestoreEtcd puts a snapshot back as Kubernetes' manual says to: it stops the API server and etcd, restores
// with etcdctl, and starts both again. It restarts cert-manager too, whose caches can miss a restore for good.
// Our controllers keep running. It needs a Private cluster.
func (e *Env) RestoreEtcd(snapshot string) {
	e.T.Helper()
	e.StopAPIServer()
	e.etcd.Kill()
	Must(e.T, os.RemoveAll(e.path("etcd")))
	e.etcdctl("snapshot", "restore", snapshot, "--data-dir="+e.path("etcd"))
	e.startEtcd(e.T)
	e.StartAPIServer()
	if e.certManager != nil {
		e.certManager.Kill()
		e.For(e.owner).startCertManagerWithWebhook()
	}
}

func (e *Env) etcdctl(args ...string) {
	e.T.Helper()
	output, err := Output(e.Command(Tool(e.T, "etcdctl"), args...))
	if err != nil {
		e.T.Fatalf("etcdctl %v: %v\n%s", args, err, output)
	}
}
