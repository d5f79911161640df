package localkms

// PutCopies writes the same content under each key, and holds it only once. The caller must not change it.
func (b *Bucket) PutCopies(keys []string, body []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, key := range keys {
		b.add(ObjectVersion{Key: key, Body: body})
	}
}
