package schema

import (
	"encoding/hex"
	"net/mail"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// A format is a string format that is enforced. Others are only published.
type format struct {
	words string
	valid func(string) bool
}

func formatOf(name string) (format, bool) {
	switch name {
	case "date":
		return format{"date, YYYY-MM-DD", parsesAs(time.DateOnly)}, true
	case "date-time":
		return format{"date-time, like 2025-03-09T08:15:00Z", parsesAs(time.RFC3339)}, true
	case "uuid":
		return format{name, isUUID}, true
	case "email":
		return format{name, func(s string) bool {
			a, err := mail.ParseAddress(s)
			return err == nil && a.Name == ""
		}}, true
	case "uri":
		return format{name, func(s string) bool {
			u, err := url.Parse(s)
			return err == nil && u.IsAbs()
		}}, true
	case "ipv4", "ipv6":
		return format{name, func(s string) bool {
			a, err := netip.ParseAddr(s)
			return err == nil && a.Is4() == (name == "ipv4")
		}}, true
	}
	return format{}, false
}

func parsesAs(layout string) func(string) bool {
	return func(s string) bool {
		_, err := time.Parse(layout, s)
		return err == nil
	}
}

func isUUID(s string) bool {
	if len(s) != 36 || s[8] != '-' || s[13] != '-' || s[18] != '-' || s[23] != '-' {
		return false
	}
	digits, err := hex.DecodeString(strings.ReplaceAll(s, "-", ""))
	return err == nil && len(digits) == 16
}
