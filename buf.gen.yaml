version: v2
clean: true
plugins:
  - local: [go, tool, protoc-gen-go]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: gen
    # The server routes by descriptor, and refuses to start if an RPC has no route.
    opt: [paths=source_relative, require_unimplemented_servers=false]
  - local: [go, tool, protoc-gen-go-vtproto]
    out: gen
    opt: [paths=source_relative, features=marshal+size]
  - local: [go, run, ./proto/fastpb/protoc-gen-go-fastpb]
    out: gen
    opt: paths=source_relative
    strategy: all
