package io.github.ingotdb;

import io.github.ingotdb.v1.Lifetime;
import io.github.ingotdb.v1.LifetimeState;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * How long an existing key or field has left. Both parts are empty when it never expires.
 *
 * @param ttl the time left
 * @param at the deadline
 */
public record TimeToLive(Optional<Duration> ttl, Optional<Instant> at) {
  static Optional<TimeToLive> of(Lifetime lifetime) {
    Duration ttl = Duration.ofSeconds(lifetime.getTtl().getSeconds(), lifetime.getTtl().getNanos());
    Instant at = Instant.ofEpochSecond(lifetime.getAt().getSeconds(), lifetime.getAt().getNanos());
    return Values.optional(
        lifetime.getState() != LifetimeState.LIFETIME_STATE_MISSING,
        new TimeToLive(
            Values.optional(lifetime.hasTtl(), ttl), Values.optional(lifetime.hasAt(), at)));
  }
}
