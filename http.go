package tenon

import (
	"context"
	"errors"
)

func (s *Server) listenAndServe(context.Context, Flags) error {
	return errors.New("HTTP is not built yet")
}
