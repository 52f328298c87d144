package serial_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sap/saptest"
	"github.com/spile-hq/spile/server/sap/serial"
)

func FuzzCallFile(f *testing.F) {
	values := saptest.New(1)
	call := &serial.Call{Function: order, Input: values.Input(order), Output: values.Output(order)}
	for i, format := range serial.Formats {
		data, err := format.Encode(call)
		require.NoError(f, err)
		f.Add(uint(i), data)
	}
	f.Fuzz(func(t *testing.T, format uint, data []byte) {
		read, err := serial.Formats[format%uint(len(serial.Formats))].Decode(data)
		require.True(t, err != nil || read.Function != nil)
	})
}

func FuzzTypedInputCanBeSent(f *testing.F) {
	f.Add(`{"testrun": "X", "ITEMS": [{"AMOUNT": -1.5, "DUE": "2026-02-28", "PAYEE": "42"}]}`)
	f.Add(`{"ITEMS": [[`)
	f.Fuzz(func(t *testing.T, text string) {
		if input, err := serial.ParseInput(order, []byte(text)); err == nil {
			_, err = order.CheckInput(input)
			require.NoError(t, err)
		}
	})
}
