# The simulated cell's fixtures. Its objects are not listed: the table camera finds them.
version: 1
frame: fr3_link0
spots:
  - {name: left plate, position: [-0.13, -0.33, 0.0]}
  - {name: right plate, position: [0.65, -0.33, 0.0]}
cube: {position: [0.27, -0.13, 0.03]}
obstacles:
  - {name: camera stand, position: [0.26, 0.13, 0.07], size: [0.09, 0.03, 0.14]}
