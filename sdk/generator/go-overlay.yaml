overlay: 1.0.0
info: { title: Go types for the hotboard API, version: "1" }
actions:
  - description: An id is a string. That the server also takes a JSON integer is of no use in Go.
    target: $..[?@.oneOf[0].type == 'string' && @.oneOf[1].type == 'integer']
    update: { type: string }
  - target: $..[?@.type == 'string'].oneOf
    remove: true

  - description: Metadata stays raw, since a map would round its large integers.
    target: $.components.schemas.*.properties.metadata
    update: { x-go-type: json.RawMessage }

  - description: In a body, 0 and false can differ from absent, as in a weight of 0.
    target: $.components.schemas.*.properties[?@.type == 'number' || @.type == 'integer' || @.type == 'boolean']
    update: { x-go-type-skip-optional-pointer: false }
  - description: Not so in an item, where rank 0 means unranked.
    target: $.components.schemas.Item.properties[?@.type == 'number' || @.type == 'integer' || @.type == 'boolean']
    update: { x-go-type-skip-optional-pointer: true }

  - description: Examples would make comments of no use.
    target: $..examples
    remove: true
