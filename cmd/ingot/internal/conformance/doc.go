// Package conformance is the one test suite that every backend passes, through a real `ingot serve`.
//
// A case is a section of a script in testdata, or a Go function where a script cannot say it. Each
// starts from an empty store. Keys that one atomic call names share a {hash tag}.
//
//   - testdata/recorded holds what a real Redis answered. To add to it, write the commands and run
//     `go test -run TestRedisAgreesWithRecordings -record` with INGOT_REDIS_SERVER set.
//   - testdata/written holds what Redis cannot answer, worked out from the API's comments.
//   - The examples in docs/commands.md and docs/recipes.md are scripts too.
//   - The differential case sends random commands to Ingot and to Redis. -commands sets how many, and
//     -seed which.
//
// A backend joins with a row in targets_test.go.
package conformance
