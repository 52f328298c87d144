package store_test

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
	"github.com/spile-hq/spile/server/store/storetest"
)

func keyText(fill byte) string {
	return base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{fill}, 32))
}

// withKeys returns the store of a process whose keys consist of these bytes.
func withKeys(t *testing.T, url string, fills ...byte) *store.Store {
	t.Helper()
	var text string
	for _, fill := range fills {
		text += keyText(fill) + "\r\n"
	}
	key, err := store.ParseKey(text, "the test's keys")
	require.NoError(t, err)
	s, err := store.Open(t.Context(), url, key)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func unlocked(t *testing.T, url string, fills ...byte) *store.Store {
	t.Helper()
	s := withKeys(t, url, fills...)
	require.NoError(t, s.Unlock(t.Context()))
	return s
}

// rotate waits for the sessions of stores that were just closed to end.
func rotate(t *testing.T, s *store.Store, forgetLost bool) (rotation store.Rotation) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		rotation, err := s.RotateKey(t.Context(), store.Actor{Name: "test"}, forgetLost)
		if err == nil || !strings.Contains(err.Error(), "does not hold") || time.Now().After(deadline) {
			require.NoError(t, err)
			return rotation
		}
	}
}

func requirePassword(t *testing.T, s *store.Store, name string) {
	t.Helper()
	secrets, err := openSecrets(t, s, name)
	require.NoError(t, err)
	require.Equal(t, store.Secrets{"password": "of " + name}, secrets)
}

func TestRotationKeepsSecretsAndHashesWhileOthersWrite(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), storetest.URL(t)
	old := unlocked(t, url, 1)
	addConnection(t, old, "first", store.Secrets{"password": "of first"})
	hashKey := old.HashKey("default")

	both := unlocked(t, url, 2, 1)
	addConnection(t, both, "second", store.Secrets{"password": "of second"})
	requirePassword(t, old, "second")
	_, err := both.RotateKey(ctx, store.Actor{}, false)
	require.ErrorContains(t, err, "a running Spile process does not hold master key")
	old.Close()

	writer, names := unlocked(t, url, 2, 1), []string{"first", "second"}
	var writers errgroup.Group
	for i := range 20 {
		name := fmt.Sprint("c", i)
		names = append(names, name)
		writers.Go(func() error {
			_, err := writer.SaveConnection(ctx, api.Connection{Name: name, System: "sap", URL: "sap://U@h"}, store.Secrets{"password": "of " + name})
			return err
		})
	}
	require.Empty(t, rotate(t, both, false).Unreadable)
	require.NoError(t, writers.Wait())

	onlyNew := unlocked(t, url, 2)
	for _, name := range names {
		requirePassword(t, onlyNew, name)
		requirePassword(t, writer, name)
	}
	require.Equal(t, hashKey, onlyNew.HashKey("default"))
	require.Equal(t, hashKey, writer.HashKey("default"))
	require.ErrorIs(t, withKeys(t, url, 1).Unlock(ctx), store.ErrOtherKey)
}

func TestSecretsAndHashesFromBeforeRotationsStillHold(t *testing.T) {
	t.Parallel()
	ctx, url, secret := t.Context(), storetest.URL(t), bytes.Repeat([]byte{1}, 32)
	block, err := aes.NewCipher(secret)
	require.NoError(t, err)
	aead, err := cipher.NewGCMWithRandomNonce(block)
	require.NoError(t, err)
	id := sha256.Sum256(secret)
	sealed := aead.Seal(id[:4:4], nil, []byte(`{"password":"of bw"}`), []byte("bw\x00sap+https://U@bw.example"))
	stranger := withKeys(t, url, 3)
	addConnection(t, stranger, "bw", nil)
	_, err = stranger.Pool().Exec(ctx, `UPDATE connections SET secrets = $1`, sealed)
	require.NoError(t, err)
	require.ErrorIs(t, stranger.Unlock(ctx), store.ErrOtherKey, "a wrong key must not claim the database")

	s := unlocked(t, url, 2, 1)
	requirePassword(t, s, "bw")
	for _, text := range []string{"spile hash steps", "default"} {
		mac := hmac.New(sha256.New, secret)
		mac.Write([]byte(text))
		secret = mac.Sum(nil)
	}
	require.Equal(t, secret, s.HashKey("default"))
}

func TestALostKeyIsForgottenOnlyOnRequest(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	lost := unlocked(t, url, 1)
	addConnection(t, lost, "bw", store.Secrets{"password": "of bw"})
	lost.Close()
	s := withKeys(t, url, 2)
	_, err := s.RotateKey(t.Context(), store.Actor{}, false)
	require.ErrorIs(t, err, store.ErrOtherKey)
	require.Equal(t, []string{"bw"}, rotate(t, s, true).Unreadable)
	require.NoError(t, s.Unlock(t.Context()))
}

func TestMasterKeyFromANamedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys")
	t.Setenv("SPILE_MASTER_KEY", "")
	t.Setenv("SPILE_MASTER_KEY_FILE", keyText(1))
	_, err := store.MasterKey(t.TempDir())
	require.ErrorIs(t, err, os.ErrNotExist)
	require.NotContains(t, err.Error(), keyText(1))

	t.Setenv("SPILE_MASTER_KEY_FILE", path)
	require.NoError(t, os.WriteFile(path, []byte("\ufeff"+keyText(2)+"\r\n\r\n"+keyText(1)+" \r\n"), 0o600))
	got, err := store.MasterKey(t.TempDir())
	require.NoError(t, err)
	want, err := store.ParseKey(keyText(2)+","+keyText(1), path)
	require.NoError(t, err)
	require.Equal(t, want, got)

	t.Setenv("SPILE_MASTER_KEY", keyText(1))
	_, err = store.MasterKey(t.TempDir())
	require.ErrorContains(t, err, "only one of")
}
