package localkms

import (
	"context"
	"net/http"
	"slices"
	"time"
)

// Fault disturbs the calls that it matches. Its effects apply in the order of their fields, and
// several faults may apply to one call.
type Fault struct {
	Match Match
	// Skip lets this many matching calls pass first.
	Skip int
	// Probability of hitting a matching call; 0 means always.
	Probability float64
	// Times ends the fault after this many hits; 0 means never.
	Times int

	// Before runs before the call takes effect. Add Hang or Error to keep it from doing so.
	Before  func(Call)
	Latency time.Duration
	// Hang holds the call, with no effect, until the client gives up or the fault is removed.
	Hang bool
	// Error fails the call, with no effect, under this AWS name.
	Error string
	// Quota throttles calls above this many a second. Up to a second of unused quota is saved up.
	Quota int
	// HideFor keeps the key or alias that the call makes from all other calls for this long.
	HideFor time.Duration
	// After runs once the call has taken effect, before its reply.
	After func(Call)
	// LoseReply closes the connection in place of the reply.
	LoseReply bool
	// CorruptSignature flips a bit in the signature that Sign returns.
	CorruptSignature bool
	// HideTags has ListResourceTags give none, as it may for a new key.
	HideTags bool
	// HideDisabledKeys has GetPublicKey refuse a disabled key, as AWS's older guides say that it does.
	HideDisabledKeys bool
	// ClockAhead moves AWS's clock, as if the caller's were this far behind. It dates the reply, and judges the call's own date.
	ClockAhead time.Duration
}

func (f *Fault) applies(toDryRun bool) bool {
	singlesOutCalls := f.Skip > 0 || f.Times > 0 || f.Before != nil || f.After != nil
	return !singlesOutCalls || toDryRun == f.Match.DryRun
}

// Injection is a Fault in force.
type Injection struct {
	fault   Fault
	server  *Server
	removed chan struct{}

	// Guarded by the server's lock.
	seen, hits int
	tokens     float64
	refilled   time.Time
}

// Inject puts a fault in force.
func (s *Server) Inject(fault Fault) *Injection {
	s.mu.Lock()
	defer s.mu.Unlock()
	in := &Injection{fault: fault, server: s, removed: make(chan struct{}), tokens: float64(fault.Quota), refilled: time.Now()}
	s.injections = append(s.injections, in)
	return in
}

// Remove ends the fault and drops the calls that hang on it. It may be called again.
func (in *Injection) Remove() {
	s := in.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.injections, in); i >= 0 {
		s.injections = slices.Delete(s.injections, i, i+1)
		close(in.removed)
	}
}

// Hits counts the calls that the fault has applied to.
func (in *Injection) Hits() int {
	in.server.mu.Lock()
	defer in.server.mu.Unlock()
	return in.hits
}

func (in *Injection) withinQuota() bool {
	in.server.mu.Lock()
	defer in.server.mu.Unlock()
	quota, now := float64(in.fault.Quota), time.Now()
	in.tokens = min(quota, in.tokens+quota*now.Sub(in.refilled).Seconds())
	in.refilled = now
	if in.tokens < 1 {
		return false
	}
	in.tokens--
	return true
}

// faults are the injections that apply to one call.
type faults []*Injection

func (s *Server) faultsFor(call *Call) faults {
	var active faults
	for _, in := range s.injections {
		f := &in.fault
		if !s.matcher(f.Match)(call) || !f.applies(call.DryRun) {
			continue
		}
		in.seen++
		spent := f.Times > 0 && in.hits >= f.Times
		if in.seen <= f.Skip || spent || f.Probability > 0 && s.dice.Float64() >= f.Probability {
			continue
		}
		in.hits++
		active = append(active, in)
	}
	return active
}

// intercept applies the effects that come before the call's own, and says if they replace it.
func (active faults) intercept(ctx context.Context, call Call) *apiError {
	for _, in := range active {
		if in.fault.Before != nil {
			in.fault.Before(call)
		}
		// A slow call takes effect even when its client has given up, as at AWS.
		time.Sleep(in.fault.Latency)
	}
	for _, in := range active {
		switch f := &in.fault; {
		case f.Hang:
			select {
			case <-ctx.Done():
			case <-in.removed:
			}
			return errAbandoned
		case f.Error != "":
			return refuse(f.Error, "injected by the local KMS")
		case f.Quota > 0 && !in.withinQuota():
			return refuse(Throttling, "more than %d requests a second", f.Quota)
		}
	}
	return nil
}

// afterwards applies the effects that follow the call's own, and says if the reply is lost.
func (active faults) afterwards(call Call) (lost bool) {
	for _, in := range active {
		if in.fault.After != nil {
			in.fault.After(call)
		}
		lost = lost || in.fault.LoseReply
	}
	return lost
}

func (active faults) visibleFrom() time.Time {
	var delay time.Duration
	for _, in := range active {
		delay = max(delay, in.fault.HideFor)
	}
	return time.Now().Add(delay)
}

// now is the time by AWS's clock.
func (active faults) now() time.Time {
	now := time.Now()
	for _, in := range active {
		now = now.Add(in.fault.ClockAhead)
	}
	return now.UTC()
}

// checkDate refuses a signed call that is dated over five minutes from AWS's clock.
func (active faults) checkDate(r *http.Request) *apiError {
	date, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if err != nil || active.now().Sub(date).Abs() <= 5*time.Minute {
		return nil
	}
	return refuse(InvalidSignature, "Signature expired or not yet current: %s is over 5 min. from now", date)
}

func (active faults) hideTags() bool {
	return slices.ContainsFunc(active, func(in *Injection) bool { return in.fault.HideTags })
}

func (active faults) hideDisabledKeys() bool {
	return slices.ContainsFunc(active, func(in *Injection) bool { return in.fault.HideDisabledKeys })
}

func (active faults) corruptSignature() bool {
	return slices.ContainsFunc(active, func(in *Injection) bool { return in.fault.CorruptSignature })
}
