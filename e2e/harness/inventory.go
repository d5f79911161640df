package harness

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CountInterval is the least time between two writes of an issuer's status.certificates.
const CountInterval = 5 * time.Second

// Counts is an issuer's status.certificates.
type Counts struct{ Total, Outdated, Untrusted, Unknown int }

// WaitForCounts waits until an issuer has stored these counts.
func (e *Env) WaitForCounts(ref string, want Counts) Object {
	e.T.Helper()
	return e.WaitFor(ref, fmt.Sprintf("to count %+v", want), func(issuer Object) error {
		count := func(name string) int {
			value, _ := strconv.Atoi(issuer.Str("status.certificates." + name)) // a count that is left out is 0
			return value
		}
		got := Counts{count("total"), count("outdated"), count("untrusted"), count("unknown")}
		if got != want || issuer.Field("status.certificates") == nil {
			return fmt.Errorf("it counts %+v", got)
		}
		return nil
	})
}

// ReplaceStolenKey makes the one edit that answers a compromise. The specs add to it.
func (e *Env) ReplaceStolenKey(ref string, stolen, replacement *localkms.Key, specs ...string) {
	e.T.Helper()
	edit := []string{"keyId: " + replacement.ARN, "rotation: {overlap: 0s}", Distrusting(stolen)}
	e.Patch(ref, "spec: "+e.merged(append(edit, specs...)...))
}

// IsCountWrite tells whether the call may be a write of an issuer's counts.
func (c APICall) IsCountWrite() bool { return c.Writes() && c.Resource == "kmsissuers/status" }

// CheckCountWrites fails if two writes of the counts came too close. The calls must concern one issuer.
func CheckCountWrites(calls []APICall) error {
	var last time.Time
	for _, call := range calls {
		if !call.IsCountWrite() {
			continue
		}
		if gap := call.Time.Sub(last); gap < CountInterval {
			return fmt.Errorf("the issuer's status was written twice in %s", gap)
		}
		last = call.Time
	}
	return nil
}

// GrantAllBut gives the account "limited" the chart's rights, less those on some resources, and a Deployment by which check finds it.
func (e *Env) GrantAllBut(resources ...string) {
	e.T.Helper()
	ctx, roles := context.Background(), e.Kube.RbacV1().ClusterRoles()
	chart, err := roles.Get(ctx, "kms-issuer-manager-role", metav1.GetOptions{})
	Must(e.T, err)
	e.Apply(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: limited}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: $NS}, roleRef: {kind: ClusterRole, name: $NS},
 subjects: [{kind: ServiceAccount, name: limited, namespace: $NS}]}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: limited, labels: {app.kubernetes.io/name: kms-issuer}}, spec: {selector: {matchLabels: {a: b}},
 template: {metadata: {labels: {a: b}}, spec: {serviceAccountName: limited, containers: [{name: main, image: none}]}}}}`)
	rules := slices.DeleteFunc(chart.Rules, func(rule rbacv1.PolicyRule) bool {
		return slices.ContainsFunc(resources, func(resource string) bool { return slices.Contains(rule.Resources, resource) })
	})
	_, err = roles.Update(ctx, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: e.Namespace}, Rules: rules}, metav1.UpdateOptions{})
	Must(e.T, err)
	e.WaitForRBAC()
}
