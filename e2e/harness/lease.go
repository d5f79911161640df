package harness

func (e *Env) Lease() Object {
	e.T.Helper()
	return e.In(ControllerNamespace).Get("lease/" + LeaseName)
}

func (e *Env) LeaseHolder() string {
	e.T.Helper()
	return e.Lease().Str("spec.holderIdentity")
}
