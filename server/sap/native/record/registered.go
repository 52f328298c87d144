package record

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/sap/native/ni"
)

// The functions of records between a gateway and a registered program.
const (
	// Accept carries a call to the program.
	Accept Function = 0x03
	// Assign names the conversation of the call that follows.
	Assign     Function = 0xcf
	Unregister Function = 0xd0
	Wait       Function = 0xd1
	Release    Function = 0xd2
)

const (
	// MaxProgramID is the length of the longest program id.
	MaxProgramID = 64

	helloRegistration   = 0x0b
	atHelloConversation = 46
	registrationSize    = 512
	atProgramID         = 128
)

// CheckProgramID refuses what a program cannot register under.
func CheckProgramID(id string) error {
	if id == "" || len(id) > MaxProgramID || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' || r == '*' }) {
		return fmt.Errorf("a program id has 1 to %d ASCII characters, with no blank and no *", MaxProgramID)
	}
	return nil
}

// Registering returns the hello of a program that is about to register.
func (h Hello) Registering() []byte {
	frame := h.Frame()
	frame[1] = helloRegistration
	return frame
}

// IsRegistering reports whether a first frame comes from a program that wants to register.
func IsRegistering(hello []byte) bool {
	return len(hello) == helloSize && hello[1] == helloRegistration
}

// NamesConversation reports whether a hello's conversation id is filled. A gateway then hangs up on a
// program without a word.
func NamesConversation(hello []byte) bool {
	return !bytes.Equal(hello[atHelloConversation:][:8], padded("", 8, ' '))
}

// Registration returns the frame that follows the hello and gives the program id in full.
func (h Hello) Registration() []byte {
	host := h.Host[:min(len(h.Host), atProgramID-1)]
	return slices.Concat(padded(host+"\x00", atProgramID, ' '), padded(h.Program+"\x00", registrationSize-atProgramID, ' '))
}

// ProgramID reads a [Hello.Registration].
func ProgramID(frame []byte) (string, error) {
	if len(frame) != registrationSize {
		return "", ni.Malformed("a registration has %d bytes, not %d", registrationSize, len(frame))
	}
	id, _, _ := strings.Cut(string(frame[atProgramID:]), "\x00")
	if err := CheckProgramID(id); err != nil {
		return "", ni.Malformed("%v", err)
	}
	return id, nil
}

// idle stands in for the conversation of a program that has none.
var idle = Conversation{ID: [8]byte([]byte("H0000001")), Index: 0xffff}

func (c Conversation) fromProgram(function Function) *Header {
	h := c.fromClient(function)
	h[atProtocol] = 0x07
	return h
}

func (c Conversation) control(function Function) []byte {
	h := c.fromProgram(function)
	h[atInfo] = 0x01
	h.put(atBufferSize, HeaderSize)
	return h[:]
}

// WaitForCall returns the record with which a program asks for its next call.
func WaitForCall() []byte { return idle.control(Wait) }

// Unregistration returns the record after which a program gets no more calls.
func Unregistration() []byte { return idle.control(Unregister) }

// Answer returns the records in which a program answers a call and ends its conversation.
func (c Conversation) Answer(message []byte) (records [][]byte) {
	c.Index = 1
	for piece := range slices.Chunk(message, MaxBody) {
		h := c.fromProgram(Send)
		h.put(atBufferSize, uint32(len(piece)))
		records = append(records, slices.Concat(h[:], piece))
	}
	return append(records, c.fromProgram(Deallocate)[:], c.control(Release))
}

// Call returns the records in which a gateway hands a call to a program.
func (c Conversation) Call(message []byte) [][]byte {
	records, function := [][]byte{c.fromGateway(Assign)[:]}, Accept
	for piece := range slices.Chunk(message, MaxBody) {
		h := c.fromGateway(function)
		h.put(atDataLength, uint32(len(piece)))
		records, function = append(records, slices.Concat(h[:], piece)), Receive
	}
	return records
}
