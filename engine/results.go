package engine

// Meter is where the bytes of results come from.
type Meter interface {
	// Take is asked before memory is taken for a result. Its error fails the command.
	Take(bytes int) error
	// Room returns an empty slice, not nil, that has this capacity.
	Room(capacity int) []byte
}

// take asks the meter for the memory of a result.
func (tx *Tx) take(size int) error {
	const bytesPerResult = 8
	if tx.Meter == nil {
		return nil
	}
	return tx.Meter.Take(size + bytesPerResult)
}

// room returns an empty slice for a result, if the meter allows it. The slice is not nil.
func (tx *Tx) room(capacity int) ([]byte, error) {
	if err := tx.take(capacity); err != nil {
		return nil, err
	}
	if tx.Meter == nil {
		return make([]byte, 0, capacity), nil
	}
	return tx.Meter.Room(capacity), nil
}

// keep copies a result out of the store. The copy is never nil.
func (tx *Tx) keep(data []byte) ([]byte, error) {
	room, err := tx.room(len(data))
	if err != nil {
		return nil, err
	}
	return append(room, data...), nil
}
