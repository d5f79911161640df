package memory

import (
	"context"
	"encoding/pem"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
)

var kmsIssuers = schema.GroupVersionResource{Group: harness.Group, Version: "v1alpha1", Resource: "kmsissuers"}

type fields = map[string]any

// storeFlood writes straight into etcd, since the API server takes seconds to validate each large object.
func storeFlood(env *harness.Env, kind string, count int, object func(index int) fields) {
	env.T.Helper()
	etcd := env.Etcd()
	for i := range count {
		one := &unstructured.Unstructured{Object: object(i)}
		one.SetGroupVersionKind(kmsIssuers.GroupVersion().WithKind(kind))
		one.SetNamespace(env.Namespace)
		one.SetName(fmt.Sprint("flood-", i))
		one.SetUID(uuid.NewUUID())
		one.SetGeneration(1)
		one.SetCreationTimestamp(metav1.Now())
		value, err := one.MarshalJSON()
		harness.Must(env.T, err)
		key := path.Join("/registry", harness.Group, strings.ToLower(kind)+"s", env.Namespace, one.GetName())
		_, err = etcd.Put(context.Background(), key, string(value))
		harness.Must(env.T, err)
	}
}

func storeIssuers(env *harness.Env, count int, spec func(index int) fields) {
	env.T.Helper()
	storeFlood(env, "KMSIssuer", count, func(i int) fields {
		named := spec(i)
		named["commonName"] = fmt.Sprint("flood ", i)
		return fields{"spec": named}
	})
}

// waitForVerdicts waits until each KMSIssuer of the namespace has a condition, and gives those past a limit.
func waitForVerdicts(env *harness.Env, controller *harness.Controller) (refusals []string) {
	env.T.Helper()
	for _, issuer := range env.List("kmsissuers") {
		ready := issuer.Condition("Ready")
		controller.WaitUntil(env.T, issuer.Ref()+" to have a condition", func() error {
			if ready.Reason == "" {
				ready = env.Get(issuer.Ref()).Condition("Ready")
				return fmt.Errorf("it had none")
			}
			return nil
		})
		if ready.Reason == "LimitExceeded" {
			refusals = append(refusals, ready.Message)
		}
	}
	return refusals
}

// A container is killed for resident memory. The peak is that of one process, so call this before each restart too.
func expectWithinMemoryLimit(env *harness.Env, controller *harness.Controller) {
	env.T.Helper()
	peak := controller.PeakMemory(env.T)
	env.T.Logf("the controller's peak is %d MiB", peak>>20)
	if peak > env.MemoryLimit() {
		env.T.Errorf("that is past the chart's limit")
	}
}

func TestWhateverTenantsStoreTheControllerSignsWithinTheChartsMemoryLimit(t *testing.T) {
	env := harness.Private(t, harness.Options{Defaults: true, NoCertManager: true})
	controller := env.Controller
	env.ReadyIssuer("kmsclusterissuer/root")
	expectSigning := func(name string, tenants ...*harness.Env) {
		t.Helper()
		sign := func(in *harness.Env, issuer string) {
			in.UnapprovedRequest(name, issuer, harness.CSR(t, "web."+in.Namespace+".svc"))
			in.Approve(name)
			in.WaitIssued(name)
		}
		sign(env, "kmsclusterissuer/root")
		for _, tenant := range tenants {
			sign(tenant, "ca")
		}
		expectWithinMemoryLimit(env, controller)
	}
	// A megabyte of text, which takes three more when it is compiled.
	var denied []any
	for i := range 1000 {
		denied = append(denied, fmt.Sprint(strings.Repeat("a.", 500), i))
	}

	// The floods come first in a list, and so at a start.
	var floods []*harness.Env
	for range 6 {
		floods = append(floods, env.NewNamespace())
	}
	regions, working := env.NewNamespace(), env.NewNamespace()
	working.ReadyIssuer("ca")
	storeIssuers(working, 1, func(int) fields {
		return fields{"keyId": working.GivenKey().ARN, "policy": fields{"deniedDNSNames": denied}}
	})
	working.WaitReady("kmsissuer/flood-0")
	for _, flood := range floods {
		key := flood.GivenKey()
		storeIssuers(flood, 12, func(int) fields {
			return fields{"keyId": key.ARN, "policy": fields{"deniedDNSNames": denied}}
		})
	}
	// Each is tiny, but needs a client of its own. There is no room even for all their names.
	storeIssuers(regions, 160, func(i int) fields {
		return fields{"keyId": "alias/none", "region": fmt.Sprint("xx-west-", i)}
	})
	finalizers := make([]any, 3000)
	for i := range finalizers {
		finalizers[i] = fmt.Sprint(strings.Repeat("a.", 120), "test/", i)
	}
	for _, flood := range floods[:2] {
		storeFlood(flood, "KMSRevocation", 32, func(i int) fields {
			return fields{"metadata": fields{"finalizers": finalizers}, "spec": fields{"issuerRef": fields{"name": "none"}, "serialNumber": "1"}}
		})
	}
	floods[1].WaitNotReady("kmsrevocation/flood-31", "LimitExceeded", "the KMSRevocations of all namespaces")
	for _, flood := range append(floods, regions) {
		refusals := waitForVerdicts(flood, controller)
		if len(refusals) == 0 {
			t.Fatalf("every issuer in %s was kept", flood.Namespace)
		}
		harness.ExpectContains(t, refusals[0], "the KMSIssuers", "MiB together", "delete some")
	}
	newcomer := env.NewNamespace()
	newcomer.ReadyIssuer("ca")
	expectSigning("flooded", working, newcomer)

	controller.Restart()
	expectSigning("restarted", working, newcomer)
	working.UnapprovedRequest("large", "flood-0", harness.CSR(t, "a.test"))
	working.Approve("large")
	working.WaitIssued("large")

	for _, flood := range floods {
		harness.Must(t, env.Dynamic.Resource(kmsIssuers).Namespace(flood.Namespace).DeleteCollection(context.Background(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	}
	controller.WaitUntil(t, "the others to take the room that is free now", func() error {
		if refusals := waitForVerdicts(regions, controller); len(refusals) > 0 {
			return fmt.Errorf("%d are still refused", len(refusals))
		}
		return nil
	})
	expectWithinMemoryLimit(env, controller)
}

// These issuers are small as they are stored, and cost memory only while they are worked on.
func TestSmallIssuersWithLargeParentsOrSecretsStayWithinTheChartsMemoryLimit(t *testing.T) {
	env := harness.Private(t, harness.Options{Defaults: true, NoCertManager: true})
	controller := env.Controller
	var roots []byte
	for i := 0; len(roots) < 200_000; i++ {
		root := harness.NewOutsideRoot(t, fmt.Sprint(strings.Repeat("a", 20_000), i))
		roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Cert.Raw})...)
	}
	children, secrets := []*harness.Env{env.NewNamespace(), env.NewNamespace()}, []*harness.Env{env.NewNamespace(), env.NewNamespace()}
	var keys []string
	for _, tenant := range children {
		tenant.ReadyIssuer("ca", fmt.Sprintf("trustBundle: {additionalRoots: %q}", roots))
		keys = append(keys, tenant.GivenKey().ARN)
	}
	expectWithinMemoryLimit(env, controller)
	controller.Stop()
	for i, tenant := range children {
		storeIssuers(tenant, 64, func(int) fields { return fields{"keyId": keys[i], "parentRef": fields{"name": "ca"}} })
	}
	for _, tenant := range secrets {
		tenant.Applyf("{apiVersion: v1, kind: Secret, metadata: {name: aws}, stringData: {AWS_ACCESS_KEY_ID: %s}}", strings.Repeat("A", 1_000_000))
		storeIssuers(tenant, 64, func(int) fields { return fields{"keyId": "alias/none", "credentialsSecretRef": fields{"name": "aws"}} })
	}

	controller.Start()

	for _, tenant := range append(children, secrets...) {
		waitForVerdicts(tenant, controller)
	}
	secrets[0].WaitNotReady("kmsissuer/flood-0", "CredentialsUnavailable", "over 16 KiB")
	if inherited := children[0].WaitReady("kmsissuer/flood-0").Bytes("status.trustBundle"); len(inherited) < len(roots) {
		t.Errorf("a child's bundle has only %d bytes", len(inherited))
	}
	expectWithinMemoryLimit(env, controller)
}
