capabilities:
  plus:
    builtins:
      - name: kafvet.missing
        type: function
        decl:
          args: [{type: any}, {type: string}]
          result: {type: any}
      - name: kafvet.where
        type: function
        decl:
          args: [{type: any}, {type: any}, {type: any}]
          result: {type: any}
      - name: kafvet.values
        type: function
        decl:
          args: [{type: any}, {type: any}]
          result: {type: any}
      - name: kafvet.judge
        type: function
        decl:
          args: [{type: string}, {type: any}]
          result: {type: any}

rules:
  idiomatic:
    # A rule is one file, not one folder, and the engine queries every rule's findings itself.
    directory-package-mismatch: {level: ignore}
    no-defined-entrypoint: {level: ignore}
  imports:
    unresolved-reference:
      except-paths: [data.user, data.user.*] # --data supplies it
  style:
    function-arg-return: # regal does not count the arguments of added builtins
      except-functions: [print, kafvet.missing, kafvet.where, kafvet.values, kafvet.judge]
