package weather_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/source/rest"
	"github.com/tenon/tenon/tenontest"
)

// openMeteo stands in for the geocoding and forecast services. It knows one city.
func openMeteo(code int) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/search", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("name") != "São Paulo, Brazil" {
			io.WriteString(w, `{"generationtime_ms":0.5}`) // an empty list is left out
			return
		}
		io.WriteString(w, `{"results":[{"id":3448439,"name":"São Paulo","latitude":-23.5475,"longitude":-46.63611,"country":"Brazil","admin1":"São Paulo"}]}`)
	})
	mux.HandleFunc("GET /v1/forecast", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("latitude") != "-23.5475" || r.FormValue("longitude") != "-46.63611" ||
			r.FormValue("current") != "temperature_2m,relative_humidity_2m,weather_code,wind_speed_10m" {
			http.Error(w, `{"error":true,"reason":"Unexpected parameters"}`, http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, `{"latitude":-23.5,"longitude":-46.625,"current":{"time":"2026-07-01T14:15","interval":900,
			"temperature_2m":18.4,"relative_humidity_2m":71,"weather_code":%d,"wind_speed_10m":11.2}}`, code)
	})
	return mux
}

func connect(t *testing.T, code int) *tenontest.Client {
	api := httptest.NewServer(openMeteo(code))
	t.Cleanup(api.Close)
	t.Setenv("GEOCODING_URL", api.URL)
	t.Setenv("FORECAST_URL", api.URL)
	srv, err := config.Load("tenon.yaml", rest.Kind())
	if err != nil {
		t.Fatal(err)
	}
	return tenontest.Connect(t, srv.Server, nil)
}

func TestWeather(t *testing.T) {
	const want = `city: São Paulo
region: São Paulo
country: Brazil
local_time: 2026-07-01T14:15
temperature_c: 18.4
conditions: light rain
humidity_percent: 71
wind_kmh: 11.2`
	if got := connect(t, 61).Call("get_weather", `{"city":"São Paulo, Brazil"}`).OK().Text; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestUnknownConditions(t *testing.T) {
	connect(t, 17).Call("get_weather", `{"city":"São Paulo, Brazil"}`).OK("unknown (WMO code 17)")
}

func TestUnknownCity(t *testing.T) {
	connect(t, 0).Call("get_weather", `{"city":"Xyzzy"}`).Fails(`No city matches "Xyzzy"`, "Check the spelling")
}
