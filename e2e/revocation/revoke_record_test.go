package revocation

import (
	"crypto/x509"
	"encoding/json"
	"fmt"
	"math/big"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

func TestRevokeFindsInTheRecordWhatTheClusterHasForgotten(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{NoController: true})
	bucket := env.KMS.CreateBucket("record", localkms.BucketOptions{PageSize: 2})
	record, admin, here := "--record-url="+bucket.URL("pki"), adminRevoker(env), "-n="+env.Namespace
	env.Controller = env.StartController(harness.ControllerOptions{Flags: []string{record, "--cluster-name=elsewhere"}})
	env.ReadyIssuer("ca", harness.WithCRL("crls"))
	renew := func(old harness.Issued, host string) harness.Issued {
		env.Patch("certificate/api", "spec: {dnsNames: ["+host+"]}")
		return env.WaitForNewLeaf("api", old)
	}
	// The same Certificate in another cluster, which shares the CA and the record.
	ofOtherCluster := crlClient(env, "api", "ca")
	bucket.Put("other/date=2020-01-01/empty.jsonl", []byte("\n"))
	env.Controller.Stop()
	env.Controller.Options.Flags = []string{record, "--cluster-name=here"}
	env.Controller.Start()
	leaked := renew(ofOtherCluster, "a.test")
	current := renew(leaked, "b.test")
	neighbour := crlClient(env, "web", "ca")
	csr := harness.CSR(t, "c.test")
	sameKey := []*x509.Certificate{env.Issue("one", "ca", csr).Leaf, env.Issue("two", "ca", csr).Leaf}
	bySerial := env.Issue("three", "ca", harness.CSR(t, "d.test")).Leaf
	env.WaitCertificate("api")
	_, err := env.Kubectl("delete", "certificaterequests", "--all")
	harness.Must(t, err)

	_, stderr := admin.revoke(nil, "certificate/api", here, "--dry-run")
	harness.ExpectContains(t, stderr, "earlier certificates", "may still be valid", "--record-url")
	admin.expectRefusal("certificate/api --record-url=s3://missing "+here, "s3://missing")
	admin.expectRefusal("certificate/typo "+record+" "+here, "was not found")
	admin.expectRefusal("--serial 1234 --issuer ca "+record+" "+here, "neither the record nor the cluster", "--force")
	admin.expectRefusal("--key-sha256 "+harness.KeyFingerprint(sameKey[0]), "no valid certificate", "--record-url")
	_, stderr = admin.revoke(nil, "certificate/api", here, "--record-url="+bucket.URL("other"), "--dry-run")
	harness.ExpectContains(t, stderr, "the record lacks", "may still be valid")
	stdout, stderr := admin.revoke(nil, "certificate/api", here, record, "--dry-run", "-o", "json")
	harness.ExpectContains(t, stderr, "which are left alone: elsewhere")
	var list struct{ Items []any }
	harness.Must(t, json.Unmarshal([]byte(stdout), &list))
	for _, issued := range []harness.Issued{leaked, current} {
		harness.ExpectContains(t, fmt.Sprint(list.Items), string(harness.CertsPEM(issued.Leaf)))
	}
	harness.ExpectEqual(t, "the KMSRevocations so far", len(env.List("kmsrevocations")), 0)

	admin.revoke(nil, "certificate/api", here, record, "--reason=privilegeWithdrawn")
	admin.revoke(nil, "--key-sha256", harness.KeyFingerprint(sameKey[0]), record)
	admin.revoke(nil, "--serial=1234", "--issuer=ca", here, record, "--force")
	described, err := harness.Output(env.ControllerCommand(harness.ControllerOptions{Kubeconfig: env.Kubeconfig, Bare: true,
		Env: []string{"KMS_ISSUER_RECORD_URL=" + bucket.URL("pki")}}, "revoke", "--serial", revokedSerial(bySerial), "-o", "yaml"))
	harness.Must(t, err)
	harness.ExpectContains(t, described, "BEGIN CERTIFICATE")
	crls := env.WaitForCRLs("crls", 1, leaked.Leaf, current.Leaf, sameKey[0], sameKey[1], bySerial, &x509.Certificate{SerialNumber: big.NewInt(0x1234)})
	harness.Must(t, harness.OpenSSLCheckCRLs(t, neighbour, crls))
	harness.Must(t, harness.OpenSSLCheckCRLs(t, ofOtherCluster, crls))
	env.Request("again", "ca", csr)
	env.WaitFailed("again", "this key was revoked")

	// A copied line does not choose the cluster.
	addLine := func(cluster string, cert *x509.Certificate) {
		line, err := json.Marshal(map[string]any{"version": 1, "timestamp": "2020-01-01T00:00:00Z", "message": "certificate signed",
			"cluster": cluster, "namespace": env.Namespace, "certificate": "api", "pem": string(harness.CertsPEM(cert))})
		harness.Must(t, err)
		bucket.Put("pki/date=2020-01-01/"+cluster+".jsonl", line)
	}
	addLine("copy", current.Leaf)
	admin.expectRefusal("certificate/api --dry-run "+record+" "+here, "clusters copy, elsewhere, here", "--cluster-name")

	// With the Certificate gone, nothing shows which of the record's clusters this is.
	env.DeleteAndWait("certificate/api")
	admin.expectRefusal("certificate/api "+record+" "+here, "--cluster-name", "elsewhere", "here")
	stdout, _ = admin.revoke(nil, "certificate/api", here, record, "--cluster-name=here", "--dry-run")
	harness.ExpectContains(t, stdout, revokedSerial(leaked.Leaf), revokedSerial(current.Leaf))

	// A made-up line does not get another namespace's certificate revoked.
	shared := "kmsclusterissuer/" + env.Namespace
	env.ReadyIssuer(shared, harness.WithCRL("$NS"), "policy: {allowAnyName: true}")
	addLine("forger", env.NewNamespace().Issue("others", shared, harness.CSR(t, "e.test")).Leaf)
	admin.expectRefusal("certificate/api --cluster-name=forger "+record+" "+here, "was not issued to the namespace")
}
