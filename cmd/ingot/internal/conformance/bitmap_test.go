package conformance

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func init() { goCases["bitmaps/against-roaring"] = bitmapsAgainstRoaring }

// bitmapsAgainstRoaring loads sets of several densities in each way there is, and checks listings and
// nested expressions against the roaring library.
func bitmapsAgainstRoaring(s *store) {
	const span = 600_000
	random := rand.New(rand.NewPCG(*seed, 1))
	sets := map[string]*roaring.Bitmap{"{b}missing": roaring.New()}
	keys := []string{"{b}dense", "{b}middling", "{b}sparse", "{b}missing"}
	for i, count := range []int{span, span / 20, 100} {
		set := roaring.BitmapOf(span - 1) // one length for all, which NOT depends on
		for range count {
			set.Add(random.Uint32N(span))
		}
		sets[keys[i]] = set
	}

	payload, err := sets["{b}dense"].ToBytes()
	s.check(err)
	stored, err := s.bitmaps.SetRoaring(s.Context(), &pb.SetRoaringRequest{Key: &keys[0], Roaring: payload})
	s.check(err)
	s.equal("bits stored", uint64(stored.GetCount()), sets["{b}dense"].GetCardinality())
	packed, _ := binary.Append(nil, binary.LittleEndian, sets["{b}middling"].ToArray())
	_, err = call[*pb.ImportBitsResponse](s, "BitmapService/ImportBits",
		&pb.ImportBitsRequest{Bits: []*pb.KeyBits{{Key: &keys[1], PackedOffsets: packed}}})
	s.check(err)
	_, err = s.bitmaps.SetBits(s.Context(), &pb.SetBitsRequest{Key: &keys[2], Offsets: offsetsOf(sets["{b}sparse"]), Value: new(true)})
	s.check(err)

	for _, key := range keys[:3] {
		s.equal("length of "+key, s.do("STRLEN", key), shell.Integer(span/8))
		s.checkBits(key, sets[key])
	}

	var expression func(depth int) (*pb.BitExpression, *roaring.Bitmap)
	expression = func(depth int) (*pb.BitExpression, *roaring.Bitmap) {
		if depth == 0 {
			key := keys[random.IntN(len(keys))]
			return &pb.BitExpression{Key: &key}, sets[key]
		}
		first := keys[random.IntN(3)]
		a := sets[first]
		second, b := expression(depth - 1)
		op := pb.BitOperator_BIT_OPERATOR_AND + pb.BitOperator(random.IntN(8))
		node := &pb.BitExpression{Op: op, Keys: []string{first}, Operands: []*pb.BitExpression{second}}
		switch op {
		case pb.BitOperator_BIT_OPERATOR_AND, pb.BitOperator_BIT_OPERATOR_ANDOR:
			return node, roaring.And(a, b)
		case pb.BitOperator_BIT_OPERATOR_OR:
			return node, roaring.Or(a, b)
		case pb.BitOperator_BIT_OPERATOR_DIFF:
			return node, roaring.AndNot(a, b)
		case pb.BitOperator_BIT_OPERATOR_DIFF1:
			return node, roaring.AndNot(b, a)
		case pb.BitOperator_BIT_OPERATOR_NOT:
			node.Op = pb.BitOperator_BIT_OPERATOR_OR
			return &pb.BitExpression{Op: op, Operands: []*pb.BitExpression{node}}, roaring.Flip(roaring.Or(a, b), 0, span)
		}
		return node, roaring.Xor(a, b)
	}
	for range 30 {
		tree, want := expression(1 + random.IntN(4))
		response, err := s.bitmaps.Query(s.Context(), &pb.QueryRequest{Queries: []*pb.BitQuery{
			{Expression: tree}, {Expression: tree, Output: &pb.BitQuery_Store{Store: "{b}result"}},
		}})
		s.check(err)
		for _, result := range response.GetResults() {
			s.equal("count of "+tree.String(), uint64(result.GetCount()), want.GetCardinality())
		}
		s.checkBits("{b}result", want)
	}
}

func offsetsOf(set *roaring.Bitmap) (offsets []uint64) {
	for offset := range roaring.Values(set) {
		offsets = append(offsets, uint64(offset))
	}
	return offsets
}

// checkBits reads a key both as Roaring and page by page.
func (s *store) checkBits(key string, want *roaring.Bitmap) {
	response, err := s.bitmaps.GetRoaring(s.Context(), &pb.GetRoaringRequest{Key: &key})
	s.check(err)
	decoded, listed := roaring.New(), roaring.New()
	s.check(decoded.UnmarshalBinary(response.GetRoaring()))
	for start := new(uint64(0)); start != nil; {
		page, err := s.bitmaps.ListBits(s.Context(), &pb.ListBitsRequest{Key: &key, Start: *start})
		s.check(err)
		s.checkPage(page)
		for _, offset := range page.GetOffsets() {
			if !listed.CheckedAdd(uint32(offset)) {
				s.Fatalf("%s: bit %d is listed twice", key, offset)
			}
		}
		start = page.NextStart
	}
	if !decoded.Equals(want) || !listed.Equals(want) {
		s.Fatalf("%s has %d bits as Roaring and %d as a listing, which are not the %d wanted",
			key, decoded.GetCardinality(), listed.GetCardinality(), want.GetCardinality())
	}
}
