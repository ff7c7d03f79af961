package engine

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
)

// MaxLCSCells bounds the product of the two lengths that LCS takes.
const MaxLCSCells = 1 << 27

// LCSMatch is a run of bytes that two strings share.
type LCSMatch struct {
	StartA, StartB, Length int
}

// LCSMemoryBytes returns the memory that LCS needs for strings of these lengths, or refuses them.
func LCSMemoryBytes(lengthA, lengthB int64) (int, error) {
	if (lengthA+1)*(lengthB+1) > MaxLCSCells {
		return 0, fmt.Errorf("%w: LCS takes strings whose lengths multiply to at most %d", ErrLimit, MaxLCSCells)
	}
	return int((lengthA+1+256)*((lengthB+63)/64)*8 + lengthA + lengthB), nil
}

// LCS finds a longest common subsequence, and the runs that make it up from the last to the first. Of
// several equally long ones it picks the one that Redis does.
//
// It keeps the usual table of prefix lengths as one bit a cell: bit j of row i is clear where the length
// for a[:i] rises from b[:j] to b[:j+1]. A row then follows from the last by one long addition.
func LCS(ctx context.Context, a, b []byte) (subsequence []byte, matches []LCSMatch, err error) {
	if _, err := LCSMemoryBytes(int64(len(a)), int64(len(b))); err != nil || len(a) == 0 || len(b) == 0 {
		return []byte{}, nil, err
	}
	words := (len(b) + 63) / 64
	occurs := make([]uint64, 256*words)
	for j, c := range b {
		occurs[int(c)*words+j/64] |= 1 << (j % 64)
	}
	rows := make([]uint64, (len(a)+1)*words)
	for w := range words {
		rows[w] = ^uint64(0)
	}
	for i, c := range a {
		if i%4096 == 0 && ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		var carry, sum uint64
		for w, above := range rows[i*words:][:words] {
			same := above & occurs[int(c)*words+w]
			sum, carry = bits.Add64(above, same, carry)
			rows[(i+1)*words+w] = sum | above&^same
		}
	}
	subsequence = []byte{}
	for i, j := len(a), len(b); i > 0 && j > 0; {
		switch {
		case a[i-1] == b[j-1]:
			i, j = i-1, j-1
			subsequence = append(subsequence, a[i])
			if last := len(matches) - 1; last >= 0 && matches[last].StartA == i+1 && matches[last].StartB == j+1 {
				matches[last] = LCSMatch{i, j, matches[last].Length + 1}
			} else {
				matches = append(matches, LCSMatch{i, j, 1})
			}
		case rows[i*words+(j-1)/64]>>((j-1)%64)&1 == 0: // Dropping b's last byte would shorten it.
			i--
		default:
			j--
		}
	}
	slices.Reverse(subsequence)
	return subsequence, matches, nil
}
