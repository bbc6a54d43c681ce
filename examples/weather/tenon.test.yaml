# These need no network. weather_test.go makes real calls, to a stand-in.
- {call: get_weather, with: {city: ""}, error: true, contains: city}
- {call: get_weather, with: {town: Berlin}, error: true, contains: city}

- {ask: "what is the weather in Lisbon?", finds: get_weather}
- {ask: "is it raining in Oslo right now?", finds: get_weather}
