package harness

import "fmt"

// StartCAIssuer sets up cert-manager's own CA issuer as its manual does, and gives its Secret, which has the same name.
// Each workload gets a Certificate from it, as from Workload.
func (e *Env) StartCAIssuer(name, commonName string, workloads ...string) (secret Object) {
	e.T.Helper()
	e.Apply("{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: self-signed}, spec: {selfSigned: {}}}")
	e.Certificate(name, "", fmt.Sprintf("{issuerRef: {name: self-signed}, isCA: true, commonName: %q, duration: 87600h}", commonName))
	e.WaitCertificate(name)
	e.WaitReady(e.Applyf("{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: %q}, spec: {ca: {secretName: %[1]q}}}", name).Ref())
	for _, workload := range workloads {
		e.Certificate(workload, "", fmt.Sprintf("{issuerRef: {name: %s}, dnsNames: [%s.test], usages: [digital signature, server auth, client auth]}", name, workload))
	}
	for _, workload := range workloads {
		e.WaitCertificate(workload)
	}
	return e.Get("secret/" + name)
}
