// The services and messages of the API, generated from proto/ingot/v1.
export * from "./gen/ingot/v1/admin_pb.js";
export * from "./gen/ingot/v1/batch_pb.js";
export * from "./gen/ingot/v1/bitmap_pb.js";
export * from "./gen/ingot/v1/common_pb.js";
export * from "./gen/ingot/v1/errors_pb.js";
export * from "./gen/ingot/v1/hash_pb.js";
export * from "./gen/ingot/v1/import_pb.js";
export * from "./gen/ingot/v1/keys_pb.js";
export * from "./gen/ingot/v1/strings_pb.js";
