package harness

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// Every call by a service account is logged once, when it has been answered. A watch is logged when it starts.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: Metadata, userGroups: ["system:serviceaccounts"], verbs: [watch], omitStages: [ResponseComplete]}
- {level: Metadata, userGroups: ["system:serviceaccounts"]}
`

// APICall is one request to the API server, as its audit log has it.
type APICall struct {
	Time            time.Time
	User, Verb      string
	Resource        string // with any subresource: "certificaterequests/status"
	Namespace, Name string
	Code            int
	Query           string
}

func (c APICall) String() string {
	return fmt.Sprintf("%s %s %s/%s: %d", c.Verb, c.Resource, c.Namespace, c.Name, c.Code)
}

// Writes tells whether the call was meant to change something.
func (c APICall) Writes() bool { return !slices.Contains([]string{"get", "list", "watch"}, c.Verb) }

// Routine tells whether the controller makes this call by the clock, whatever its work:
// to keep a watch open, to see that etcd was not restored, to renew its Lease, or to see that its CRDs are current.
func (c APICall) Routine() bool {
	return c.Verb == "watch" || AsksForTheVersion(c.Query) || c.Resource == "leases" || c.Resource == "customresourcedefinitions"
}

// AsksForTheVersion tells whether a list with this query only asks how far the cluster's resourceVersion is.
func AsksForTheVersion(query string) bool { return strings.TrimPrefix(query, "&") == "limit=1" }

type auditLog struct {
	path   string
	mutex  sync.Mutex
	offset int64
	calls  []APICall
}

// read returns every call so far. The result only ever grows.
func (a *auditLog) read(t T) []APICall {
	t.Helper()
	a.mutex.Lock()
	defer a.mutex.Unlock()
	file, err := os.Open(a.path)
	Must(t, err)
	defer file.Close()
	_, err = file.Seek(a.offset, io.SeekStart)
	Must(t, err)
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return slices.Clip(a.calls) // a line still being written waits for the next read
		}
		a.offset += int64(len(line))
		var event struct {
			RequestReceivedTimestamp time.Time
			Verb, RequestURI         string
			User                     struct{ Username string }
			ObjectRef                struct{ Resource, Subresource, Namespace, Name string }
			ResponseStatus           struct{ Code int }
		}
		if json.Unmarshal(line, &event) != nil {
			continue // cut short by a kill of the API server
		}
		object := event.ObjectRef
		if object.Subresource != "" {
			object.Resource += "/" + object.Subresource
		}
		_, query, _ := strings.Cut(event.RequestURI, "?")
		a.calls = append(a.calls, APICall{
			Time: event.RequestReceivedTimestamp, User: event.User.Username, Verb: event.Verb,
			Resource: object.Resource, Namespace: object.Namespace, Name: object.Name, Code: event.ResponseStatus.Code, Query: query,
		})
	}
}

// RecordAPICalls returns a function that lists the calls which the chart's service account has made since now.
// The API server logs a call just after its effect shows, so wait for a count rather than read it once.
func (e *Env) RecordAPICalls() func() []APICall {
	e.T.Helper()
	return e.recordAPICalls(func() string { return ControllerNamespace + ":" + e.ServiceAccount() })
}

// RecordAPICallsOf is RecordAPICalls for a service account of the environment's namespace.
func (e *Env) RecordAPICallsOf(account string) func() []APICall {
	e.T.Helper()
	return e.recordAPICalls(func() string { return e.Namespace + ":" + account })
}

// The account is asked for late, since the chart may have yet to be installed.
func (e *Env) recordAPICalls(account func() string) func() []APICall {
	e.T.Helper()
	start, since := len(e.audit.read(e.T)), time.Now()
	return func() []APICall {
		e.T.Helper()
		user := "system:serviceaccount:" + account()
		return slices.DeleteFunc(slices.Clone(e.audit.read(e.T)[start:]), func(call APICall) bool { return call.User != user || call.Time.Before(since) })
	}
}

// failOnForbiddenCalls catches a missing permission even where the controller shrugs it off, as it does for Events.
func (e *Env) failOnForbiddenCalls(calls []APICall) {
	e.T.Helper()
	for _, call := range calls {
		if call.Code == 403 {
			e.T.Errorf("the chart does not let the controller %v", call)
			return
		}
	}
}
