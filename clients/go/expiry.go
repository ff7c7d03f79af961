package ingot

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Expiry says what happens to the deadline of a key or field. The zero Expiry asks for nothing.
type Expiry struct{ proto *pb.Expiry }

// TTL expires that long from now.
func TTL(d time.Duration) Expiry {
	return Expiry{&pb.Expiry{Kind: &pb.Expiry_Ttl{Ttl: durationpb.New(d)}}}
}

// At expires at a time.
func At(t time.Time) Expiry {
	return Expiry{&pb.Expiry{Kind: &pb.Expiry_At{At: timestamppb.New(t)}}}
}

// KeepTTL leaves the deadline as it is.
func KeepTTL() Expiry { return Expiry{&pb.Expiry{Kind: &pb.Expiry_Keep{Keep: true}}} }

// NoTTL removes the deadline.
func NoTTL() Expiry { return Expiry{&pb.Expiry{Kind: &pb.Expiry_Persist{Persist: true}}} }
