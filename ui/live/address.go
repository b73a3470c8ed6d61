package live

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// RemoteFlag lets an address be other than loopback.
const RemoteFlag = "allow-remote-reset"

// address is where a service listens.
type address struct {
	// base has no user, and no slash at its end.
	base string
	user *url.Userinfo
}

// parseAddress never quotes the text, which may have a password.
func parseAddress(text string, remote bool) (address, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return address{}, errors.New("it must be an address such as http://127.0.0.1:8081")
	// A password with a /, a ? or a # in it would be taken for a host and a path.
	case u.RawQuery != "" || u.ForceQuery || strings.Contains(text, "#") || strings.Contains(u.Path, "@"):
		return address{}, errors.New("it can have a path, but no ?, no # and no @ in that; a password must have them percent-encoded")
	}
	if err := checkHost(u.Hostname(), remote); err != nil {
		return address{}, err
	}
	a := address{user: u.User}
	u.User = nil
	a.base = strings.TrimRight(u.String(), "/")
	return a, nil
}

// checkHost goes by the name alone, as asking for its address would already leave the machine.
func checkHost(host string, remote bool) error {
	ip, err := netip.ParseAddr(host)
	if remote || strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback() {
		return nil
	}
	return fmt.Errorf("%s is not loopback, and verify resets the service's data again and again; if that data can go, add --%s", host, RemoteFlag)
}

// authorization is the header for the address's user, or empty.
func (a address) authorization() string {
	if a.user == nil {
		return ""
	}
	password, _ := a.user.Password()
	return base64.StdEncoding.EncodeToString([]byte(a.user.Username() + ":" + password))
}

// secrets include a user with no password, which is how some services take a token.
func (a address) secrets() []string {
	if password, _ := a.user.Password(); password != "" {
		return []string{password, a.authorization()}
	}
	return []string{a.user.Username(), a.authorization()}
}

func (a address) shown() string {
	if a.user == nil {
		return a.base
	}
	return strings.Replace(a.base, "://", "://USER:PASSWORD@", 1)
}
