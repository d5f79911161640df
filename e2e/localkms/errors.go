package localkms

import (
	"fmt"
	"net/http"
)

// AWS's names for errors, as in Fault.Error and Call.Error.
const (
	AccessDenied         = "AccessDeniedException"
	AlreadyExists        = "AlreadyExistsException"
	DependencyTimeout    = "DependencyTimeoutException"
	Disabled             = "DisabledException"
	DryRunOperation      = "DryRunOperationException"
	ExpiredToken         = "ExpiredTokenException"
	IncorrectKeyMaterial = "IncorrectKeyMaterialException"
	Internal             = "KMSInternalException"
	InvalidAliasName     = "InvalidAliasNameException"
	InvalidARN           = "InvalidArnException"
	InvalidCiphertext    = "InvalidCiphertextException"
	InvalidIdentityToken = "InvalidIdentityToken"
	InvalidImportToken   = "InvalidImportTokenException"
	InvalidKeyUsage      = "InvalidKeyUsageException"
	InvalidMarker        = "InvalidMarkerException"
	InvalidSignature     = "InvalidSignatureException"
	InvalidState         = "KMSInvalidStateException"
	InvalidTag           = "TagException"
	KeyUnavailable       = "KeyUnavailableException"
	LimitExceeded        = "LimitExceededException"
	MalformedPolicy      = "MalformedPolicyDocumentException"
	NotFound             = "NotFoundException"
	RequestTimeout       = "RequestTimeoutException"
	Throttling           = "ThrottlingException"
	Unavailable          = "ServiceUnavailable"
	UnrecognizedClient   = "UnrecognizedClientException"
	Unsupported          = "UnsupportedOperationException"
	Validation           = "ValidationException"

	// Abandoned is no AWS error: it marks a hung call, which took no effect and got no reply.
	Abandoned = "Abandoned"
)

var errAbandoned = refuse(Abandoned, "the call hung")

type apiError struct{ code, message string }

func refuse(code, format string, args ...any) *apiError {
	return &apiError{code, fmt.Sprintf(format, args...)}
}

func (e *apiError) Error() string { return e.code + ": " + e.message }

func (e *apiError) status() int {
	switch e.code {
	case Internal, DependencyTimeout, KeyUnavailable:
		return http.StatusInternalServerError
	case RequestTimeout:
		return http.StatusRequestTimeout
	case Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusBadRequest
	}
}
