package localkms

import (
	"net/http"
	"slices"
	"strings"
)

const maxObjectKeyBytes = 1024

func headBucket(r *s3Request) (s3Reply, *apiError) {
	return s3Reply{header: r.bucket.regionHeader()}, r.authorize("ListBucket", r.bucket.arn(), nil)
}

func putObject(r *s3Request) (s3Reply, *apiError) {
	conditions := map[string][]string{"s3:if-match": r.Header.Values("If-Match"), "s3:if-none-match": r.Header.Values("If-None-Match")}
	if err := r.authorize("PutObject", r.objectARN(), conditions); err != nil {
		return s3Reply{}, err
	}
	if len(r.key) > maxObjectKeyBytes {
		return s3Reply{}, refuse("KeyTooLongError", "Your key is too long")
	}
	body, checksums, err := readUpload(r.Header, r.body)
	if err != nil {
		return s3Reply{}, err
	}
	if r.bucket.options.ObjectLock && len(checksums) == 0 {
		return s3Reply{}, refuse(InvalidRequest, "Content-MD5 OR x-amz-checksum- HTTP header is required for Put Object requests with Object Lock parameters")
	}
	if err := r.checkWriteConditions(); err != nil {
		return s3Reply{}, err
	}

	stored := checksums.Clone()
	stored.Del(contentMD5)
	for name, values := range r.Header {
		if name == "Content-Type" || name == "Cache-Control" || strings.HasPrefix(name, "X-Amz-Meta-") {
			stored[name] = values
		}
	}
	version := r.bucket.add(ObjectVersion{Key: r.key, Body: body, Header: stored})
	return s3Reply{header: r.bucket.identify(version)}, nil
}

// checkWriteConditions looks only at the current version, so If-None-Match passes over a delete marker.
func (r *s3Request) checkWriteConditions() *apiError {
	current, exists := r.bucket.current(r.key)
	ifMatch, ifNoneMatch := r.Header.Get("If-Match"), r.Header.Get("If-None-Match")
	if ifMatch != "" {
		if err := r.authorize("GetObject", r.objectARN(), nil); err != nil {
			return err
		}
	}
	switch {
	case ifNoneMatch != "" && (ifNoneMatch != "*" || ifMatch != ""):
		return refuse(NotImplemented, "If-None-Match must be * and stand alone")
	case ifMatch != "" && !exists:
		return errNoSuchKey
	case ifNoneMatch != "" && exists, ifMatch != "" && !current.hasETag(ifMatch):
		return errPrecondition
	}
	return nil
}

var (
	errNoSuchKey    = refuse(NoSuchKey, "The specified key does not exist.")
	errPrecondition = refuse(PreconditionFailed, "At least one of the pre-conditions you specified did not hold")
)

func getObject(r *s3Request) (s3Reply, *apiError) {
	version, err := r.findVersion()
	switch ifMatch := r.Header.Get("If-Match"); {
	case err != nil:
		return s3Reply{}, err
	case r.Header.Get("Range") != "":
		return s3Reply{}, refuse(NotImplemented, "the local S3 serves no ranges")
	case ifMatch != "" && !version.hasETag(ifMatch):
		return s3Reply{}, errPrecondition
	case version.hasETag(r.Header.Get("If-None-Match")):
		return s3Reply{status: http.StatusNotModified, header: r.bucket.identify(version)}, nil
	}
	header := r.bucket.identify(version)
	header.Set("Content-Type", "binary/octet-stream")
	header.Set("Last-Modified", version.Modified.Format(http.TimeFormat))
	for name, values := range version.Header {
		if !strings.HasPrefix(name, checksumPrefix) || r.Header.Get("X-Amz-Checksum-Mode") == "ENABLED" {
			header[name] = values
		}
	}
	return s3Reply{header: header, body: version.Body}, nil
}

func (r *s3Request) findVersion() (ObjectVersion, *apiError) {
	action, missing := "GetObject", errNoSuchKey
	version, exists := r.bucket.current(r.key)
	if r.query.Has("versionId") {
		action, missing = "GetObjectVersion", refuse(NoSuchVersion, "The specified version does not exist.")
		version, exists = r.bucket.version(r.key, r.query.Get("versionId"))
	}
	if err := r.authorize(action, r.objectARN(), nil); err != nil {
		return version, err
	}
	if version.DeleteMarker {
		return version, refuse(methodNotAllowed, "The specified method is not allowed against this resource.")
	}
	if exists {
		return version, nil
	}
	// Only a caller who may list the key learns that it is missing.
	if err := r.authorize("ListBucket", r.bucket.arn(), map[string][]string{"s3:prefix": {r.key}}); err != nil {
		return version, err
	}
	return version, missing
}

func deleteObject(r *s3Request) (s3Reply, *apiError) {
	done := s3Reply{status: http.StatusNoContent}
	if !r.query.Has("versionId") {
		if err := r.authorize("DeleteObject", r.objectARN(), nil); err != nil {
			return s3Reply{}, err
		}
		r.bucket.delete(r.key)
		return done, nil
	}
	if err := r.authorize("DeleteObjectVersion", r.objectARN(), nil); err != nil {
		return s3Reply{}, err
	}
	id := r.query.Get("versionId")
	if version, exists := r.bucket.version(r.key, id); exists && r.bucket.options.ObjectLock && !version.DeleteMarker {
		return s3Reply{}, refuse(AccessDenied, "Access Denied because object protected by object lock.")
	}
	r.bucket.setVersions(r.key, slices.DeleteFunc(r.bucket.versions[r.key], func(v ObjectVersion) bool { return v.ID == id }))
	return done, nil
}

func (v ObjectVersion) hasETag(etag string) bool {
	return strings.Trim(etag, `"`) == strings.Trim(v.etag, `"`)
}

func (b *Bucket) identify(version ObjectVersion) http.Header {
	header := http.Header{"Etag": {version.etag}}
	if b.options.Versioned {
		header.Set("X-Amz-Version-Id", version.ID)
	}
	return header
}
