/**
 * Client for Ingot, a durable in-memory store with Redis's hashes, strings and bitmaps. Start at
 * {@link io.github.ingotdb.IngotClient}. The generated messages and stubs are in {@code
 * io.github.ingotdb.v1}.
 */
package io.github.ingotdb;
