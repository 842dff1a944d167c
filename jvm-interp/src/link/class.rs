//! Classes as the interpreter has linked them: their layout and their supertypes.

use std::sync::Arc;

use super::{Program, Target};
use crate::classfile::{ClassFile, Constant, Field, Origin};
use crate::heap::Cells;
use crate::names::{OBJECT, dotted};
use crate::outcome::Stop;
use crate::types::{Prim, Type};

/// How deep classes may inherit. It also ends a circle of superclasses.
const MAX_INHERITANCE_DEPTH: u32 = 256;

/// The default is `void`, which is also the class of null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ClassId(pub u32);

impl ClassId {
    pub const VOID: ClassId = ClassId(0);

    pub fn of_prim(prim: Prim) -> ClassId {
        ClassId(prim as u32 + 1)
    }

    pub fn prim(self) -> Option<Prim> {
        Prim::ALL.get(self.0.wrapping_sub(1) as usize).copied()
    }

    pub fn is_primitive(self) -> bool {
        self.0 as usize <= Prim::ALL.len()
    }
}

#[derive(Clone, Default)]
pub(crate) enum Initialisation {
    #[default]
    Pending,
    /// Holds the instructions that were resolved on the assumption that it will succeed.
    Running(Vec<u32>),
    Done,
    Failed(Stop),
}

#[derive(Default)]
pub(crate) struct Class {
    /// An internal name, an array's descriptor or a primitive's keyword.
    pub name: Arc<str>,
    /// `None` for arrays and primitives.
    pub file: Option<Arc<ClassFile>>,
    pub element: Option<ClassId>,
    pub array: Option<ClassId>,
    pub parent: Option<ClassId>,
    pub interfaces: Vec<ClassId>,
    /// All proper supertypes, but for those that an array has through its element.
    pub supertypes: Vec<ClassId>,
    /// For each field of `file`, its cell in an instance or among the statics.
    pub cells: Vec<u32>,
    /// The number of cells in an instance.
    pub size: u32,
    pub initialisation: Initialisation,
    /// The methods that virtual calls have selected so far, by selector.
    pub dispatch: Vec<Option<Target>>,
}

impl Class {
    pub fn is_interface(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.access.is_interface())
    }

    pub fn is_users(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.origin != Origin::Jdk)
    }

    /// The declared fields, each with its cell.
    pub fn fields(&self) -> impl Iterator<Item = (&Field, u32)> {
        self.file.iter().flat_map(|file| &file.fields).zip(self.cells.iter().copied())
    }

    /// As `Class.getName` spells it.
    pub fn java_name(&self) -> String {
        dotted(&self.name)
    }
}

/// A field, by the class that declares it.
#[derive(Clone, Copy)]
pub(crate) struct FieldId {
    pub class: ClassId,
    pub cell: u32,
    pub is_static: bool,
}

impl Program {
    #[inline(always)]
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }

    pub fn class_mut(&mut self, id: ClassId) -> &mut Class {
        &mut self.classes[id.0 as usize]
    }

    pub fn class_ids(&self) -> impl ExactSizeIterator<Item = ClassId> + use<> {
        (0..self.classes.len() as u32).map(ClassId)
    }

    /// Links a class or array class, named as the constant pool would.
    pub fn load(&mut self, name: &str) -> Result<ClassId, Stop> {
        match name.starts_with('[') {
            true => self.load_type(&Type::parse(name).ok_or_else(Stop::unverifiable)?),
            false => self.load_within(name, MAX_INHERITANCE_DEPTH),
        }
    }

    pub fn load_type(&mut self, ty: &Type) -> Result<ClassId, Stop> {
        match ty {
            Type::Prim(prim) => Ok(ClassId::of_prim(*prim)),
            Type::Class(name) => self.load_within(name, MAX_INHERITANCE_DEPTH),
            Type::Array(element) => self.load_type(element).and_then(|element| self.array_of(element)),
        }
    }

    fn load_within(&mut self, name: &str, depth: u32) -> Result<ClassId, Stop> {
        match self.class_names.get(name) {
            Some(&id) => Ok(id),
            None => self.define_within(self.class_path.load(name)?, depth),
        }
    }

    pub fn linked(&self, name: &str) -> Option<ClassId> {
        self.class_names.get(name).copied()
    }

    /// Links a class that isn't on the class path.
    pub fn define(&mut self, file: ClassFile) -> Result<ClassId, Stop> {
        self.define_within(Arc::new(file), MAX_INHERITANCE_DEPTH)
    }

    fn define_within(&mut self, file: Arc<ClassFile>, depth: u32) -> Result<ClassId, Stop> {
        let too_deep = || Stop::Unsupported(format!("{} inherits from itself, or from too many classes", file.name));
        let depth = depth.checked_sub(1).ok_or_else(too_deep)?;
        let parent = file.super_name.as_ref().map(|name| self.load_within(name, depth)).transpose()?;
        let interfaces = file.interfaces.iter().map(|name| self.load_within(name, depth)).collect::<Result<_, _>>()?;
        let mut size = parent.map_or(0, |parent| self.class(parent).size);
        let mut cells = Vec::with_capacity(file.fields.len());
        for field in &file.fields {
            if field.access.is_static() {
                cells.push(self.static_values.len() as u32);
                self.static_values.push(if let Some(Constant::Number(_, bits)) = field.constant { bits } else { 0 });
            } else {
                cells.push(size);
                size += 1;
            }
        }
        let name = file.name.as_str().into();
        let id = self.add_class(Class { name, file: Some(file), parent, interfaces, cells, size, ..Class::default() });
        self.class_names.insert(self.class(id).name.clone(), id);
        Ok(id)
    }

    pub(super) fn add_class(&mut self, mut class: Class) -> ClassId {
        for &direct in class.parent.iter().chain(&class.interfaces) {
            for &supertype in [direct].iter().chain(&self.class(direct).supertypes) {
                if !class.supertypes.contains(&supertype) {
                    class.supertypes.push(supertype);
                }
            }
        }
        self.classes.push(class);
        ClassId(self.classes.len() as u32 - 1)
    }

    /// Gives the static fields of newly linked classes their cells.
    pub fn allocate_statics<T: Copy + Default>(&mut self, statics: &mut Cells<T>) {
        for &bits in &self.static_values[self.allocated_statics..] {
            statics.push_kept(bits);
        }
        self.allocated_statics = self.static_values.len();
    }

    pub fn array_of(&mut self, element: ClassId) -> Result<ClassId, Stop> {
        if let Some(array) = self.class(element).array {
            return Ok(array);
        }
        let ty = self.type_of(element).ok_or_else(Stop::unverifiable)?;
        let class = Class {
            name: ty.array().descriptor().into(),
            element: Some(element),
            parent: Some(self.load(OBJECT)?),
            interfaces: vec![self.load("java/lang/Cloneable")?, self.load("java/io/Serializable")?],
            initialisation: Initialisation::Done,
            ..Class::default()
        };
        let array = self.add_class(class);
        self.class_mut(element).array = Some(array);
        Ok(array)
    }

    /// `None` for `void`.
    pub fn type_of(&self, class: ClassId) -> Option<Type> {
        if class.is_primitive() { class.prim().map(Type::Prim) } else { Type::from_class_name(&self.class(class).name) }
    }

    #[inline]
    pub fn is_subtype(&self, mut class: ClassId, mut of: ClassId) -> bool {
        loop {
            if class == of || self.class(class).supertypes.contains(&of) {
                return true;
            }
            let Some(elements) = self.class(class).element.zip(self.class(of).element) else { return false };
            (class, of) = elements;
        }
    }

    /// The class, then its superclasses.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.class(class).parent)
    }

    pub fn extends(&self, class: ClassId, name: &str) -> bool {
        self.lineage(class).any(|class| *self.class(class).name == *name)
    }

    /// Looks a field up as the JVM does: in the class, its interfaces and then its superclass.
    pub fn find_field(&self, class: ClassId, name: &str, descriptor: Option<&str>) -> Option<FieldId> {
        let declared = |class: ClassId| {
            let matches =
                |field: &Field| field.name == name && descriptor.is_none_or(|wanted| field.descriptor == wanted);
            let (field, cell) = self.class(class).fields().find(|(field, _)| matches(field))?;
            Some(FieldId { class, cell, is_static: field.access.is_static() })
        };
        let inherited = |&interface: &ClassId| {
            declared(interface).or_else(|| self.class(interface).supertypes.iter().copied().find_map(declared))
        };
        self.lineage(class)
            .find_map(|class| declared(class).or_else(|| self.class(class).interfaces.iter().find_map(inherited)))
    }

    pub fn field(&self, class: ClassId, name: &str, descriptor: Option<&str>) -> Result<FieldId, Stop> {
        let missing = || Stop::Unsupported(format!("field {}.{name} is missing", self.class(class).java_name()));
        self.find_field(class, name, descriptor).ok_or_else(missing)
    }
}
