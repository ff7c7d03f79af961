version: v2
clean: true
plugins:
  - local: [go, tool, protoc-gen-go]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: gen
    # Without an embedded default, an RPC that has no handler fails to compile.
    opt: [paths=source_relative, require_unimplemented_servers=false]
  - local: [go, tool, protoc-gen-go-vtproto]
    out: gen
    opt: [paths=source_relative, features=marshal+size+unmarshal+unmarshal_unsafe]
