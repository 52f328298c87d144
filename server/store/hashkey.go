package store

import (
	"crypto/hmac"
	"crypto/sha256"
)

// HashKey returns the key with which steps hash values under a name. A rotation of the master key leaves it as it is.
func (s *Store) HashKey(name string) []byte { return derive(s.key.hashing, name) }

func derive(secret []byte, purpose string) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}
