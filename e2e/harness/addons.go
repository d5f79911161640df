package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// AddOnNamespace is where cert-manager's add-ons are installed.
const AddOnNamespace = "cert-manager"

// addOn is trust-manager or approver-policy. It runs with the CRDs, service account, rights and
// webhook that its own chart installs.
type addOn struct {
	env     *Env
	name    string // of its module, and of its program in cmd/
	release string // also the name of each of its objects
	binary  string
	port    int
	flags   []string
}

func (e *Env) installAddOn(name, release string, helmArgs []string) *addOn {
	e.T.Helper()
	binary, err := buildProgram(name)
	Must(e.T, err)
	a := &addOn{env: e.In(AddOnNamespace), name: name, release: release, binary: binary, port: FreePort(e.T)}
	source, err := goCommand("list", "-m", "-f", "{{.Dir}}", "github.com/cert-manager/"+name)
	Must(e.T, err)
	_, err = e.Helm(append([]string{"install", release, filepath.Join(source, "deploy", "charts", name), "--namespace", AddOnNamespace}, helmArgs...)...)
	Must(e.T, err)
	e.WaitForCRDs()
	e.WaitForRBAC()
	a.flags = []string{"--kubeconfig=" + e.KubeconfigFor(AddOnNamespace, release), "--webhook-port=" + strconv.Itoa(a.port)}
	return a
}

// StartApproverPolicy installs and runs approver-policy.
func (e *Env) StartApproverPolicy(helmArgs ...string) {
	e.T.Helper()
	a := e.installAddOn("approver-policy", "cert-manager-approver-policy", helmArgs)
	a.flags = append(a.flags, "--webhook-host=127.0.0.1", "--metrics-bind-address=0",
		"--readiness-probe-bind-address="+FreeAddress(e.T), "--leader-election-namespace="+AddOnNamespace)
	a.start()
	a.routeWebhook(`{apiVersion: policy.cert-manager.io/v1alpha1, kind: CertificateRequestPolicy, metadata: {name: probe}, spec: {selector: {}}}`)
}

// StartTrustManager installs and runs trust-manager, which reads its sources from trustNamespace.
func (e *Env) StartTrustManager(trustNamespace string, helmArgs ...string) {
	e.T.Helper()
	a := e.installAddOn("trust-manager", "trust-manager", append(helmArgs, "--set=app.trust.namespace="+trustNamespace))
	a.env.WaitCertificate(a.release)
	dir, secret := TempDir(e.T), a.env.Get("secret/"+a.release+"-tls")
	for _, file := range []string{"tls.crt", "tls.key"} {
		WriteFile(e.T, dir, file, secret.Bytes("data."+file))
	}
	a.flags = append(a.flags, "--trust-namespace="+trustNamespace, "--webhook-certificate-dir="+dir)
	a.start()
	a.routeWebhook(`{apiVersion: trust.cert-manager.io/v1alpha1, kind: Bundle, metadata: {name: probe}, spec: {sources: [{configMap: {name: probe, key: k}}], target: {configMap: {key: k}}}}`)
}

// start restarts the program whenever it ends, as a kubelet would: a stalled machine costs approver-policy its Lease.
func (a *addOn) start() {
	logFile, stop, stopped := a.env.path(a.name+".log"), make(chan struct{}), make(chan error)
	go func() {
		var runs Scope
		err := runs.Try(func() {
			for {
				select {
				case <-StartProcess(&runs, a.env.Command(a.binary, a.flags...), logFile).done:
					time.Sleep(time.Second)
				case <-stop:
					return
				}
			}
		})
		runs.Close()
		stopped <- err
	}()
	owner := a.env.owner
	owner.Cleanup(func() {
		close(stop)
		Must(owner, <-stopped)
		if log, err := os.ReadFile(logFile); err == nil && owner.Failed() {
			owner.Logf("%s log:\n%s", a.name, tail(string(log), 15))
		}
	})
}

// routeWebhook does the work of the network and of cert-manager's CA injector, and waits until the webhook refuses an invalid object.
func (a *addOn) routeWebhook(invalid string) {
	e := a.env
	e.T.Helper()
	e.Patch("service/"+a.release, "spec: {type: ExternalName, externalName: 127.0.0.1}")
	Eventually(e.T, "the webhook of "+a.name+" to answer", func() error {
		// approver-policy fills this Secret itself, once it runs.
		ca := e.Get("secret/" + a.release + "-tls").Str("data.ca.crt")
		_, err := e.Kubectl("patch", "validatingwebhookconfiguration", a.release, "--type=json", fmt.Sprintf(
			`--patch=[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": %q}, {"op": "add", "path": "/webhooks/0/clientConfig/service/port", "value": %d}]`,
			ca, a.port))
		if err != nil {
			return err
		}
		switch err := e.DryRun(invalid); {
		case err == nil:
			return errors.New("an invalid object was accepted")
		case !strings.Contains(err.Error(), "denied the request"):
			return err
		}
		return nil
	})
}

// StartCertManagerWithoutApprover is cert-manager with its chart's disableAutoApproval, for a cluster with Options.NoCertManager.
func (e *Env) StartCertManagerWithoutApprover() {
	e.T.Helper()
	e.startCertManagerWithWebhook("-controllers=certificates,ca,selfsigned")
}
