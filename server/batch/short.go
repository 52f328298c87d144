package batch

// short is the size up to which a fixed copy beats a call.
const short = 16

// AppendCut is append for a value cut from a larger buffer that no other goroutine is writing. It may
// copy what follows the value into the spare capacity of dst.
func AppendCut(dst, value []byte) []byte {
	at := len(dst)
	if len(value) > short || min(cap(value), cap(dst)-at) < short {
		return append(dst, value...)
	}
	*(*[short]byte)(dst[at : at+short]) = [short]byte(value[:short])
	return dst[:at+len(value)]
}

// AppendCut is [Column.AppendBytes] by way of the function [AppendCut].
func (c *Column) AppendCut(value []byte) {
	c.Data = AppendCut(c.Data, value)
	c.EndValue()
}
