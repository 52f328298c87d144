package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spile-hq/spile/server/connector"
)

const (
	keyVariable     = "SPILE_MASTER_KEY"
	keyFileVariable = "SPILE_MASTER_KEY_FILE"
	keyBytes        = 32
	keyIDBytes      = 4
)

// Key is the master keys that a process holds. Any of them decrypts, and the database says which encrypts.
type Key struct {
	// ring starts with the key that a rotation changes to.
	ring []masterKey
	// from says where they were read.
	from string
	// hashing is the secret from which the keys of hashes are derived. A rotation leaves it as it is.
	hashing []byte
}

// masterKey encrypts with AES-256-GCM.
type masterKey struct {
	// id starts each sealed value, which tells a wrong key from a changed row.
	id   string
	aead cipher.AEAD
	// hashing is that of a database which starts with this key.
	hashing []byte
}

// MasterKey returns the keys in SPILE_MASTER_KEY or in the file SPILE_MASTER_KEY_FILE or, without
// either, in the data folder's file master.key, which it makes if absent.
func MasterKey(dataDir string) (Key, error) {
	given, path := os.Getenv(keyVariable), os.Getenv(keyFileVariable)
	switch {
	case given != "" && path != "":
		return Key{}, fmt.Errorf("set only one of %s and %s", keyVariable, keyFileVariable)
	case given != "":
		return ParseKey(given, keyVariable)
	case path != "":
		text, err := os.ReadFile(path)
		if err != nil {
			// The variable may hold the key by mistake.
			return Key{}, fmt.Errorf("read the file that %s names: %w", keyFileVariable, errors.Unwrap(err))
		}
		return ParseKey(string(text), path)
	}
	path = filepath.Join(dataDir, "master.key")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKeyFile(path); err == nil {
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return Key{}, fmt.Errorf("read the master key: %w", err)
	}
	return ParseKey(string(text), path)
}

// createKeyFile links a finished file into place, so that neither a crash nor a second process can
// leave half a key or replace one.
func createKeyFile(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".master.key-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	secret := make([]byte, keyBytes)
	rand.Read(secret)
	_, err = fmt.Fprintln(draft, base64.StdEncoding.EncodeToString(secret))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// ParseKey reads keys in base64, separated by commas or white space. from names their place in errors.
func ParseKey(text, from string) (Key, error) {
	malformed := fmt.Errorf("%s must hold %d bytes in base64 and nothing else, as `openssl rand -base64 %[2]d` prints them, or several such keys on a line each", from, keyBytes)
	key := Key{from: from}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\ufeff' || unicode.IsSpace(r) }) {
		secret, err := base64.StdEncoding.DecodeString(word)
		if err != nil || len(secret) != keyBytes {
			return Key{}, malformed
		}
		one, err := NewKey([keyBytes]byte(secret))
		if err != nil {
			return Key{}, err
		}
		key.ring = append(key.ring, one.ring...)
	}
	if key.ring == nil {
		return Key{}, malformed
	}
	key.hashing = key.ring[0].hashing
	return key, nil
}

// NewKey makes a key of random bytes.
func NewKey(secret [keyBytes]byte) (Key, error) {
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		return Key{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	id, hashing := sha256.Sum256(secret[:]), derive(secret[:], "spile hash steps")
	return Key{ring: []masterKey{{string(id[:keyIDBytes]), aead, hashing}}, from: "its keys", hashing: hashing}, err
}

func (k masterKey) seal(plain, binding []byte) []byte {
	return k.aead.Seal([]byte(k.id), nil, plain, binding)
}

func (k masterKey) open(sealed, binding []byte) ([]byte, error) {
	return k.aead.Open(nil, nil, sealed[keyIDBytes:], binding)
}

// sealerOf returns the key that sealed a value, if this process holds it.
func (k Key) sealerOf(sealed []byte) (masterKey, bool) {
	for _, key := range k.ring {
		if strings.HasPrefix(string(sealed), key.id) {
			return key, true
		}
	}
	return masterKey{}, false
}

// binding ties secrets to a connection and its address, so that they open in no other row.
func binding(name, url string) []byte { return []byte(name + "\x00" + url) }

// sealSecrets needs a transaction, as [Store.keyInUse] does.
func (s *Store) sealSecrets(ctx context.Context, secrets Secrets, name, url string) ([]byte, error) {
	if len(secrets) == 0 {
		return nil, nil
	}
	key, err := s.keyInUse(ctx)
	if err != nil {
		return nil, err
	}
	plain, err := json.Marshal(secrets)
	return key.seal(plain, binding(name, url)), err
}

func (k Key) open(sealed []byte, name, url string) (Secrets, error) {
	secrets := Secrets{}
	if sealed == nil {
		return secrets, nil
	}
	key, ours := k.sealerOf(sealed)
	if !ours {
		failure := connector.Invalid("the secrets of connection %s were encrypted with another master key", name)
		failure.Advice = "Give every Spile process the same master keys, or enter the secrets again."
		return nil, failure
	}
	plain, err := key.open(sealed, binding(name, url))
	if err != nil {
		failure := connector.Invalid("connection %s was changed in the database, so its secrets no longer open", name)
		failure.Advice = "Check its address and enter the secrets again."
		return nil, failure
	}
	return secrets, json.Unmarshal(plain, &secrets)
}
