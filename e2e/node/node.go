// Package node adds a real Kubernetes node to the harness's control plane: a kubelet and containerd,
// in a virtual machine that QEMU emulates. Its tests need root, so only hack/test-node builds them.
package node

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"path/filepath"
	"strings"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// Name is the node's name.
const Name = "node1"

// Of kube-controller-manager's controllers, those that the tests' workloads need.
var controllers = []string{
	"daemonset", "deployment", "endpoint", "endpointslice", "garbagecollector", "nodelifecycle",
	"replicaset", "root-ca-cert-publisher", "serviceaccount", "statefulset",
}

// keyPair is the paths of a self-signed certificate, which is its own CA, and of its key.
type keyPair struct{ cert, key string }

func newKeyPair(t harness.T, group, user string, ips ...net.IP) keyPair {
	t.Helper()
	cert, key := harness.SelfSigned(t, x509.Certificate{Subject: pkix.Name{Organization: []string{group}, CommonName: user}, IPAddresses: ips})
	dir := harness.TempDir(t)
	return keyPair{harness.WriteFile(t, dir, "tls.crt", cert), harness.WriteFile(t, dir, "tls.key", key)}
}

// Start starts a control plane, cert-manager, a local KMS and a Ready node that has the images.
// It installs no chart. The process must be in a new network namespace.
func Start(t harness.T, images ...Image) *harness.Env {
	t.Helper()
	setUpNetwork(t)
	node := newKeyPair(t, "system:nodes", "system:node:"+Name, net.ParseIP(IP))
	kubeletClient := newKeyPair(t, "system:masters", "kube-apiserver")
	env := harness.Start(t, harness.Options{
		NoChart: true, Defaults: true, KMS: localkms.Options{Host: HostIP}, APIServer: apiServerOptions(node, kubeletClient),
	})

	machine := boot(env, makeDisk(t, images, map[string]string{
		"etc/kubernetes/node.crt":           node.cert,
		"etc/kubernetes/node.key":           node.key,
		"etc/kubernetes/kubelet-client.crt": kubeletClient.cert,
		"etc/kubernetes/api-server.crt":     env.TLSCertFile,
		"usr/bin/kubelet":                   serverTool(t, "kubelet"),
		consulOnNode:                        harness.Tool(t, "consul"),
	}))
	startControlPlanePart(env, "kube-scheduler")
	startControlPlanePart(env, "kube-controller-manager",
		"--controllers="+strings.Join(controllers, ","), "--root-ca-file="+env.TLSCertFile,
		"--node-monitor-grace-period=1h") // a starved node is not a dead one

	machine.WaitUntil(t, "the node to register", func() error {
		_, err := env.TryGet("node/" + Name)
		return err
	})
	env.WaitReady("node/" + Name)
	return env
}

func apiServerOptions(node, kubeletClient keyPair) harness.APIServerOptions {
	return harness.APIServerOptions{
		// Pods dial the Service "kubernetes", and no kube-proxy translates its address or port.
		Port: 443,
		IPs:  []net.IP{net.ParseIP(HostIP), net.ParseIP(kubernetesServiceIP)},
		Flags: []string{
			"--bind-address=0.0.0.0", "--advertise-address=" + HostIP,
			"--service-cluster-ip-range=" + serviceRange, "--endpoint-reconciler-type=lease",
			"--enable-aggregator-routing=true", // calls a webhook at its pod's address
			"--authorization-mode=Node,RBAC", "--client-ca-file=" + node.cert,
			"--enable-admission-plugins=NodeRestriction,OwnerReferencesPermissionEnforcement",
			"--kubelet-client-certificate=" + kubeletClient.cert, "--kubelet-client-key=" + kubeletClient.key,
			"--kubelet-certificate-authority=" + node.cert, "--kubelet-preferred-address-types=InternalIP", "--kubelet-timeout=2m",
			"--feature-gates=PodCertificateRequest=true,ClusterTrustBundle=true,ClusterTrustBundleProjection=true",
			"--runtime-config=certificates.k8s.io/v1alpha1/podcertificaterequests=true,certificates.k8s.io/v1beta1/clustertrustbundles=true",
		},
	}
}

func startControlPlanePart(env *harness.Env, name string, flags ...string) {
	env.T.Helper()
	cmd := env.Command(serverTool(env.T, name), append(flags, "--kubeconfig="+env.Kubeconfig, "--leader-elect=false", "--secure-port=0")...)
	harness.StartProcess(env.T, cmd, filepath.Join(env.Dir, name+".log"))
}
