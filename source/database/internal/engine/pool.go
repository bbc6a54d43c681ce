package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jackc/puddle/v2"
)

// maxIdle is how long an unused connection is kept, at least.
const maxIdle = 2 * time.Minute

// A Pool opens connections as they are needed and replaces those that died.
// It is safe for concurrent use.
type Pool struct {
	conns   *puddle.Pool[Conn]
	sweeper *time.Timer
	sweep   sync.Mutex
}

// NewPool returns a pool of at most size connections, which must be above 0.
func NewPool(e Engine, write bool, size int) *Pool {
	conns, err := puddle.NewPool(&puddle.Config[Conn]{
		Constructor: func(ctx context.Context) (Conn, error) { return e.Connect(ctx, write) },
		Destructor:  Conn.Close,
		MaxSize:     int32(size),
	})
	if err != nil {
		panic(err)
	}
	return &Pool{conns: conns}
}

// Close waits for the connections in use, and closes all.
func (p *Pool) Close() { p.conns.Close() }

// Ping reports whether a connection can be had.
func (p *Pool) Ping(ctx context.Context) error {
	return p.Prepare(ctx, Statement{SQL: "SELECT 1"})
}

// Query starts a read. The rows hold a connection until they are closed.
func (p *Pool) Query(ctx context.Context, s Statement) (Rows, error) {
	var rows Rows
	held, err := p.hold(ctx, func(c Conn) (err error) {
		rows, err = c.Query(ctx, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &pooledRows{Rows: rows, pool: p, held: held}, nil
}

// Read is a [Reader].
func (p *Pool) Read(ctx context.Context, sql string, args ...any) ([]Row, error) {
	rows, err := p.Query(ctx, Statement{SQL: sql, Args: args})
	if err != nil {
		return nil, err
	}
	return ReadAll(rows)
}

// ReadAll reads rows to their end and closes them.
func ReadAll(rows Rows) (all []Row, err error) {
	defer rows.Close()
	for {
		row, err := rows.Next()
		if row == nil {
			return all, err
		}
		all = append(all, slices.Clone(row))
	}
}

// Exec runs statements in one transaction.
func (p *Pool) Exec(ctx context.Context, statements []Statement) (result *Result, err error) {
	held, err := p.hold(ctx, func(c Conn) (err error) {
		result, err = c.Exec(ctx, statements)
		return err
	})
	if err == nil {
		p.release(held)
	}
	return result, err
}

// Prepare compiles a statement without running it.
func (p *Pool) Prepare(ctx context.Context, s Statement) error {
	held, err := p.hold(ctx, func(c Conn) error { return c.Prepare(ctx, s) })
	if err == nil {
		p.release(held)
	}
	return err
}

// hold calls use with a live connection, which the caller must release if use
// succeeds. After a restart of the database, every idle connection is stale.
func (p *Pool) hold(ctx context.Context, use func(Conn) error) (*puddle.Resource[Conn], error) {
	for start := time.Now(); ; {
		held, err := p.conns.Acquire(ctx)
		if err != nil {
			return nil, err
		}
		fresh := !held.CreationTime().Before(start)
		if err = p.try(held, use); err == nil {
			return held, nil
		}
		if !errors.Is(err, ErrStale) || fresh {
			return nil, err
		}
	}
}

// try gives the connection back if use fails or panics.
func (p *Pool) try(held *puddle.Resource[Conn], use func(Conn) error) (err error) {
	panicked := true
	defer func() {
		if panicked || errors.Is(err, ErrStale) {
			held.Destroy()
		} else if err != nil {
			p.release(held)
		}
	}()
	err = use(held.Value())
	panicked = false
	return err
}

func (p *Pool) release(held *puddle.Resource[Conn]) {
	if !held.Value().Reusable() {
		held.Destroy()
		return
	}
	held.Release()
	p.sweepLater()
}

func (p *Pool) sweepLater() {
	p.sweep.Lock()
	defer p.sweep.Unlock()
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(maxIdle, p.closeIdle)
	}
}

func (p *Pool) closeIdle() {
	p.sweep.Lock()
	p.sweeper = nil
	p.sweep.Unlock()
	for _, idle := range p.conns.AcquireAllIdle() {
		if idle.IdleDuration() >= maxIdle {
			idle.Destroy()
		} else {
			idle.ReleaseUnused()
			p.sweepLater()
		}
	}
}

// pooledRows may be closed twice, and from another goroutine than the reader's.
type pooledRows struct {
	Rows
	pool *Pool

	mu   sync.Mutex
	held *puddle.Resource[Conn] // nil once closed
}

func (r *pooledRows) Next() (Row, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held == nil {
		return nil, errors.New("the rows are closed")
	}
	return r.Rows.Next()
}

func (r *pooledRows) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if held := r.held; held != nil {
		r.held = nil
		defer r.pool.release(held)
		r.Rows.Close()
	}
}
