package message

import (
	"bufio"
	"io"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/asxml"
	"github.com/spile-hq/spile/server/sap/native/chain"
	"github.com/spile-hq/spile/server/sap/native/ni"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const (
	xmlPieceSize  = 16384
	binaryXMLMark = "BXML"
)

// readXML reads a deep parameter, whose opening mark has been read.
func (r *parameterReader) readXML() error {
	text := bufio.NewReaderSize(r.chain.Run(chain.XMLPiece), len(binaryXMLMark))
	if start, _ := text.Peek(len(binaryXMLMark)); string(start) == binaryXMLMark {
		return ni.Malformed("a parameter comes as binary XML, which is not supported")
	}
	decoder := asxml.NewDecoder(text, asxml.Native)
	name, found, err := decoder.Child()
	if err == nil && !found {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return r.blame("a deep parameter", err)
	}
	if r.skips(name) {
		_, _ = io.Copy(io.Discard, text) // The chain keeps any error.
		_, err = r.chain.Expect(chain.XMLMark)
		return err
	}
	p, err := r.admit(name, asXML)
	if err != nil {
		return err
	}
	if stream := r.streams[name]; stream != nil {
		var refused error
		err = decoder.Rows(p.Type.Row, func(cells [][]byte) error {
			refused = stream(cells)
			return refused
		})
		if refused != nil {
			return refused
		}
	} else {
		r.values[name], err = decoder.Value(p.Type)
	}
	if err != nil {
		return r.blame(name, err)
	}
	if _, more, err := decoder.Child(); more || err != nil {
		return r.blame(name, ni.Malformed("something follows its XML"))
	}
	_, err = r.chain.Expect(chain.XMLMark)
	return err
}

// writeXML writes a deep parameter from its stream, or from value if it has none.
func writeXML(w *chain.Writer, p *rfc.Parameter, value abap.Value, each func(rfc.RowFunc) error) (err error) {
	w.Put(chain.XMLMark, nil)
	pieces := w.Run(chain.XMLPiece, xmlPieceSize)
	encoder := asxml.NewEncoder(pieces, asxml.Native)
	if each != nil {
		err = encoder.Rows(p.Name, p.Type.Row, func(send func([][]byte) error) error { return each(send) })
	} else {
		err = encoder.Value(p.Name, p.Type, value)
	}
	if err != nil {
		return err
	}
	if err := encoder.Flush(); err != nil {
		return err
	}
	if err := pieces.Close(); err != nil {
		return err
	}
	w.Put(chain.XMLMark, nil)
	return w.Err()
}
