//go:build bench

package contest

import (
	"bytes"
	"net"
	"sync"
	"testing"

	"github.com/spile-hq/spile/server/sap/native/nativetest"
	"github.com/spile-hq/spile/server/sap/native/ni"
	"github.com/spile-hq/spile/server/sap/native/record"
)

// Places in a record's header.
const (
	atFunction, atLastFlag            = 1, 63
	conversationFrom, conversationEnd = 40, 48
	atIndex                           = 78
)

// StartNativeReplay is [StartReplay] for the gateway at an address, and returns its own. Each connection
// logs on there. Replies to the calls after that are kept in memory, for all connections.
func StartNativeReplay(t *testing.T, gateway string) string {
	var kept sync.Map
	return nativetest.Serve(t, func(caller *ni.Conn) {
		socket, err := net.Dial("tcp", gateway)
		if err != nil {
			t.Errorf("replay: %v", err)
			return
		}
		defer socket.Close()
		server, loggedOn := ni.NewConn(socket), false
		var answer []byte
		for err == nil {
			var request []byte
			if request, err = caller.ReadFrame(); err != nil {
				return
			}
			isCall := record.Function(request[atFunction]) == record.SendReceive
			if !isCall || !loggedOn {
				loggedOn = loggedOn || isCall
				answer = answer[:0]
				for _, frame := range forward(server, request) {
					answer = ni.AppendFrame(answer, frame)
				}
				_, err = caller.Write(answer)
				continue
			}
			frames, known := kept.Load(string(request[record.HeaderSize:]))
			if !known {
				frames = forward(server, request)
				kept.Store(string(request[record.HeaderSize:]), frames)
			}
			for _, frame := range frames.([][]byte) {
				answer = ni.AppendFrame(answer[:0], frame)
				header := answer[len(answer)-len(frame):]
				copy(header[conversationFrom:], request[conversationFrom:conversationEnd])
				copy(header[atIndex:], request[atIndex:record.HeaderSize])
				_, err = caller.Write(answer)
			}
		}
	})
}

// forward returns the frames of the answer to a request.
func forward(server *ni.Conn, request []byte) (frames [][]byte) {
	function := record.Function(request[atFunction])
	if server.WriteFrame(request) != nil || function == record.SetPartner {
		return nil
	}
	for {
		frame, err := server.ReadFrame()
		if err != nil {
			return frames
		}
		if frames = append(frames, bytes.Clone(frame)); function != record.SendReceive || frame[atLastFlag] == 1 {
			return frames
		}
	}
}
