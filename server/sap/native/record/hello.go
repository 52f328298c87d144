package record

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/spile-hq/spile/server/sap/native/ni"
)

const (
	helloSize    = 64
	helloVersion = 2
	helloClient  = 0x03

	atHelloCodePage = 20
	atHelloLevel    = 29
	atHelloVersion  = 54
	atHelloFeatures = 55
	atHelloCode     = 58
)

// Hello is the first frame on a connection to a gateway.
type Hello struct {
	// Address is the caller's own. The frame has room for IPv4 only, so loopback stands in for any other.
	Address netip.Addr
	Host    string
	Program string
}

// Frame returns the hello of a client.
func (h Hello) Frame() []byte {
	address := [4]byte{127, 0, 0, 1}
	if own := h.Address.Unmap(); own.Is4() {
		address = own.As4()
	}
	frame := make([]byte, helloSize)
	frame[0], frame[1] = helloVersion, helloClient
	copy(frame[2:], address[:])
	copy(frame[10:19], h.Program)
	copy(frame[atHelloCodePage:], "1100")
	frame[atHelloLevel] = 0x06
	copy(frame[30:], slices.Concat(padded(h.Host, 8, ' '), padded(h.Program, 8, ' '), padded("", 8, ' ')))
	copy(frame[atHelloVersion:], []byte{headerVersion, 0xcb, 0xff, 0xff})
	return frame
}

// CheckWelcome checks a gateway's answer to the hello.
func CheckWelcome(frame []byte) error {
	if text, ok := ni.Complaint(frame); ok {
		return ni.Malformed("the gateway refused: %s", text)
	}
	if len(frame) != helloSize || frame[0] != helloVersion {
		return ni.Malformed("the peer is no SAP gateway: it answered the hello with %d bytes", len(frame))
	}
	if code := binary.BigEndian.Uint32(frame[atHelloCode:]); code != 0 {
		return ni.Malformed("the gateway refused the connection with code %d", code)
	}
	if page := string(frame[atHelloCodePage:][:4]); page != codePage {
		return ni.Malformed("the system uses code page %q; only little-endian Unicode (%s) is supported", page, codePage)
	}
	return nil
}

// Welcome returns a gateway's answer to the hello of a client or of a program that registers.
func Welcome(hello []byte) ([]byte, error) {
	if len(hello) != helloSize || hello[0] != helloVersion || hello[1] != helloClient && !IsRegistering(hello) || hello[atHelloVersion] != headerVersion {
		return nil, ni.Malformed("the first frame is not the hello of a client")
	}
	frame := slices.Clone(hello)
	copy(frame[atHelloCodePage:], codePage)
	frame[atHelloLevel], frame[atHelloFeatures] = 0x0f, 0xfb
	return frame, nil
}
