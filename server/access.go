package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

var roleNames = []string{backend.RoleNone: "none", backend.RoleRead: "read", backend.RoleWrite: "write", backend.RoleAdmin: "admin"}

type roleKey struct{}

// roleOf returns the caller's role. Without a token file, whoever can connect may do everything.
func (s *Server) roleOf(ctx context.Context) backend.Role {
	if s.options.TokenFile == "" {
		return backend.RoleAdmin
	}
	role, _ := ctx.Value(roleKey{}).(backend.Role)
	return role
}

func permit(have, need backend.Role) error {
	switch {
	case need == backend.RoleNone:
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_PERMISSION_DENIED, "no role may do this")
	case have < need:
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_PERMISSION_DENIED,
			"this needs the %s role, and the token has the %s role", roleNames[need], roleNames[have])
	}
	return nil
}

// tokenRoles is keyed by digest, so that the time a lookup takes tells nothing about a token.
type tokenRoles map[[sha256.Size]byte]backend.Role

type tokenFile struct{ *reloading[tokenRoles] }

func loadTokens(path string, logger *slog.Logger) (tokenFile, error) {
	tokens, err := newReloading("the token file", []string{path}, parseTokens, logger)
	return tokenFile{tokens}, err
}

// parseTokens reads lines of a role and a token. Its errors never quote a line.
func parseTokens(files [][]byte) (tokenRoles, error) {
	roles := tokenRoles{}
	for i, line := range strings.Split(strings.TrimPrefix(string(files[0]), "\uFEFF"), "\n") {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		role := slices.Index(roleNames, words[0])
		if len(words) != 2 || role <= int(backend.RoleNone) {
			return nil, fmt.Errorf("line %d must be a role (read, write or admin), a space and a token", i+1)
		}
		if strings.ContainsFunc(words[1], func(r rune) bool { return r <= ' ' || r > '~' }) {
			return nil, fmt.Errorf("the token on line %d is not printable ASCII, so no header can carry it", i+1)
		}
		digest := sha256.Sum256([]byte(words[1]))
		if _, repeated := roles[digest]; repeated {
			return nil, fmt.Errorf("line %d repeats a token", i+1)
		}
		roles[digest] = backend.Role(role)
	}
	if len(roles) == 0 {
		return nil, errors.New("it holds no token")
	}
	return roles, nil
}

func (f tokenFile) authenticate(ctx context.Context) (context.Context, error) {
	if isOpen(ctx) {
		return ctx, nil
	}
	token, err := auth.AuthFromMD(ctx, "bearer")
	if err != nil {
		return nil, toStatus(backend.Errorf(pb.ErrorReason_ERROR_REASON_UNAUTHENTICATED, "a token is required: send the header 'authorization: Bearer TOKEN'"))
	}
	role, known := f.get()[sha256.Sum256([]byte(token))]
	if !known {
		return nil, toStatus(backend.Errorf(pb.ErrorReason_ERROR_REASON_UNAUTHENTICATED, "the token is not known"))
	}
	return context.WithValue(ctx, roleKey{}, role), nil
}
