# The current weather in any city, from Open-Meteo. It needs no key.
name: weather

sources:
  places:
    type: rest
    url: ${GEOCODING_URL:-https://geocoding-api.open-meteo.com}
  forecast:
    type: rest
    url: ${FORECAST_URL:-https://api.open-meteo.com}
    about: The current weather in any city

tools:
  get_weather:
    description: >
      Get the current weather in a city: temperature, conditions such as sun, rain or snow, humidity and wind.
      Returns the place that was matched, so check that it is the one you meant.
      Use it for the weather now, not for a forecast or the past.
    params:
      city:
        type: string
        minLength: 2
        maxLength: 100
        description: The city's name, with its country or state if others share it, e.g. "Berlin" or "Paris, Texas"
    steps:
      - name: place
        source: places
        request: {path: /v1/search, query: {name: "{city}", count: 1}}
        select: .results[0]
        empty: >
          No city matches "{city}". Check the spelling, or try its English name alone or a larger town nearby.
          If you are not sure which place the user means, ask.
      - name: weather
        source: forecast
        request:
          path: /v1/forecast
          query:
            latitude: "{place.latitude}"
            longitude: "{place.longitude}"
            current: temperature_2m,relative_humidity_2m,weather_code,wind_speed_10m
            timezone: auto
        select: .current
    # Open-Meteo gives the conditions as a WMO code.
    select: |
      def conditions: {
        "0": "clear sky", "1": "mainly clear", "2": "partly cloudy", "3": "overcast",
        "45": "fog", "48": "freezing fog",
        "51": "light drizzle", "53": "drizzle", "55": "heavy drizzle",
        "56": "light freezing drizzle", "57": "heavy freezing drizzle",
        "61": "light rain", "63": "rain", "65": "heavy rain",
        "66": "light freezing rain", "67": "heavy freezing rain",
        "71": "light snow", "73": "snow", "75": "heavy snow", "77": "snow grains",
        "80": "light showers", "81": "showers", "82": "violent showers",
        "85": "light snow showers", "86": "heavy snow showers",
        "95": "thunderstorm", "96": "thunderstorm with light hail", "99": "thunderstorm with heavy hail"
      }[tostring] // "unknown (WMO code \(.))";
      {
        city: .place.name,
        region: .place.admin1,
        country: .place.country,
        local_time: .weather.time,
        temperature_c: .weather.temperature_2m,
        conditions: (.weather.weather_code | conditions),
        humidity_percent: .weather.relative_humidity_2m,
        wind_kmh: .weather.wind_speed_10m
      }
