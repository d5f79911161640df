package localkms

import (
	"strings"
	"time"
)

// Call is the record of one request.
type Call struct {
	Time time.Time
	// Operation is AWS's name for it, or PodIdentity for the credentials endpoint.
	Operation string
	// Caller is the name of a user or role, or an access key id that nobody registered.
	Caller string
	Region string
	// KeyID and Alias are as the request spelled them.
	KeyID, Alias string
	// KeyARN is the key that the request named when it arrived, if any.
	KeyARN string
	// Bucket and Object are those of a call to S3. The Object of a listing is its prefix.
	Bucket, Object string
	Body           string
	RequestID      string
	DryRun         bool
	// Error is the name of the error returned; empty on success and while in flight.
	Error string
}

// Match selects calls. An empty field matches anything.
type Match struct {
	Operation string
	// Key is any name of a key. An alias matches calls that spell it, and calls to the key that it names now.
	// The id of a multi-Region key matches calls to any of its replicas too.
	Key    string
	Caller string
	// Region is the one that a call is signed for, so AssumeRoleWithWebIdentity has none.
	Region string
	// Body is a part of the request, such as the description that tells two CreateKey calls apart.
	Body string
	// Bucket is a bucket's name, and Object a part of an object's key.
	Bucket, Object string
	// DryRun has Calls and Count take dry runs, which sign nothing, in place of real calls. A fault hits both,
	// unless it counts or watches calls with Skip, Times, Before or After.
	DryRun bool
}

// Calls lists the matching calls in their order of arrival.
func (s *Server) Calls(match Match) []Call {
	var calls []Call
	s.eachCall(match, func(call *Call) { calls = append(calls, *call) })
	return calls
}

// Count counts the matching calls, failed ones and those in flight too.
func (s *Server) Count(match Match) int {
	count := 0
	s.eachCall(match, func(*Call) { count++ })
	return count
}

// ResetCalls forgets all calls so far.
func (s *Server) ResetCalls() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = nil
}

func (s *Server) eachCall(match Match, visit func(*Call)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	matches := s.matcher(match)
	for _, call := range s.calls {
		if matches(call) && call.DryRun == match.DryRun {
			visit(call)
		}
	}
}

func (s *Server) matcher(m Match) func(*Call) bool {
	arn, byID := m.Key, ":key/"+m.Key
	if key := s.keyNamed(m.Key); key != nil {
		arn = key.ARN
	}
	return func(c *Call) bool {
		return (m.Operation == "" || m.Operation == c.Operation) &&
			(m.Caller == "" || m.Caller == c.Caller) &&
			(m.Region == "" || m.Region == c.Region) &&
			(m.Key == "" || m.Key == c.KeyID || m.Key == c.Alias || arn == c.KeyARN || strings.HasSuffix(c.KeyARN, byID)) &&
			(m.Bucket == "" || m.Bucket == c.Bucket) && strings.Contains(c.Object, m.Object) &&
			strings.Contains(c.Body, m.Body)
	}
}

// arrive records a call and picks the faults that apply to it.
func (s *Server) arrive(x exchange) (*Call, faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call := x.call
	call.Time = time.Now()
	s.calls = append(s.calls, &call)
	if x.refusal != nil {
		return &call, nil
	}
	return &call, s.faultsFor(&call)
}

func (s *Server) finish(call *Call, failure *apiError) Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	if failure != nil {
		call.Error = failure.code
	}
	return *call
}
