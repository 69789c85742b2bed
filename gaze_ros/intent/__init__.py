"""What rays mean: the scene, selection, eye contact, and calibrating people and cameras."""
